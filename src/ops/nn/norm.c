// midge.layer_norm and midge.rms_norm, along the last axis. A second output, if there is one, gets
// the result before the gain and the bias.

#include "ops/nn/norm.h"

#include "ops/op.h"
#include "steps/nn/norm.h"

static midge_status expect_floats(midge_node *node, uint32_t position, int32_t count) {
    const midge_tensor input = midge_node_input(node, position);
    if (!input.type)
        return MIDGE_OK;
    MIDGE_TRY(midge_expect_type(node, &input, MIDGE_FLOAT32));
    return midge_expect_count(node, &input, count);
}

static midge_status prepare_norm(midge_node *node) {
    const midge_tensor x = midge_node_input(node, MIDGE_NORM_X);
    const uint32_t outputs = node->file.outputs.count;
    if (outputs < 1 || outputs > 2)
        return midge_invalid(node, "has %u outputs, expected 1 or 2", (unsigned)outputs);
    MIDGE_TRY(midge_expect_min_rank(node, &x, 1));
    const int32_t depth = midge_shape_from_end(&x.shape, 0);
    MIDGE_TRY(expect_floats(node, MIDGE_NORM_EPSILON, 1));
    MIDGE_TRY(expect_floats(node, MIDGE_NORM_GAIN, depth));
    MIDGE_TRY(expect_floats(node, MIDGE_NORM_BIAS, depth));
    for (uint32_t i = 0; i < outputs; i++)
        MIDGE_TRY(midge_node_set_output(node, i, MIDGE_FLOAT32, &x.shape));
    return MIDGE_OK;
}

static midge_status lower_norm(midge_node *node, bool is_centered) {
    const midge_shape shape = midge_node_input_shape(node, MIDGE_NORM_X);
    const midge_norm_params params = {midge_shape_product(&shape, 0, shape.rank - 1),
                                      midge_shape_from_end(&shape, 0), is_centered};
    midge_overwrite_input(node, MIDGE_NORM_X);
    const midge_operand operands[] = {
        midge_input_operand(node, MIDGE_NORM_X),
        midge_input_operand(node, MIDGE_NORM_EPSILON),
        midge_input_operand(node, MIDGE_NORM_GAIN),
        midge_input_operand(node, MIDGE_NORM_BIAS),
        midge_output_operand(node, 0),
        node->file.outputs.count > 1 ? midge_output_operand(node, 1)
                                     : (midge_operand){MIDGE_REGION_NONE, 0},
    };
    return midge_emit(node, &midge_step_norm, &params, sizeof params, operands);
}

static midge_status lower_layer_norm(midge_node *node) {
    return lower_norm(node, true);
}

static midge_status lower_rms_norm(midge_node *node) {
    return lower_norm(node, false);
}

static const midge_op_def layer_norm_def = {TFL_OP_CUSTOM,
                                            {2, MIDGE_NORM_INPUTS, MIDGE_ANY_COUNT},
                                            .custom_name = "midge.layer_norm",
                                            .prepare = prepare_norm};
static const midge_op_def rms_norm_def = {TFL_OP_CUSTOM,
                                          {2, MIDGE_NORM_INPUTS, MIDGE_ANY_COUNT},
                                          .custom_name = "midge.rms_norm",
                                          .prepare = prepare_norm};

const midge_operator midge_op_midge_layer_norm = {&layer_norm_def, MIDGE_SET_F32,
                                                  .lower = lower_layer_norm};
const midge_operator midge_op_midge_rms_norm = {&rms_norm_def, MIDGE_SET_F32,
                                                .lower = lower_rms_norm};
