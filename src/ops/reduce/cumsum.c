// CUMSUM. The second input is the axis, which decides no shape and so may change from run to run.

#include "steps/reduce/cumsum.h"
#include "ops/quantized.h"

static midge_status prepare_cumsum(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    midge_tensor axis = midge_node_input(node, 1);
    MIDGE_TRY(midge_expect_count(node, &axis, 1));
    MIDGE_TRY(midge_expect_type(node, &axis, midge_index_type(&axis)));
    if (midge_node_is_constant(node, &axis)) {
        MIDGE_TRY(midge_read_integers(node, &axis));
        MIDGE_TRY(midge_resolve_axis(node, &input, &(int32_t){midge_integer_at(&axis, 0)}));
    }
    MIDGE_TRY(midge_output_like_input(node));
    return input.type == MIDGE_INT8 ? midge_expect_quantized_io(node) : MIDGE_OK;
}

static midge_status emit_cumsum(midge_node *node, const midge_step_kind *kind,
                                midge_cumsum_params params) {
    const midge_tensor input = midge_node_input(node, 0);
    params.shape = input.shape;
    params.type = (uint8_t)input.type;
    params.axis_type = (uint8_t)midge_node_input_type(node, 1);
    params.exclusive = midge_option(node, TFL_CUMSUM_OPTIONS_EXCLUSIVE);
    params.reverse = midge_option(node, TFL_CUMSUM_OPTIONS_REVERSE);
    midge_overwrite_input(node, 0);
    return midge_emit_plain(node, kind, &params, sizeof params);
}

static midge_status lower_cumsum_f32(midge_node *node) {
    return emit_cumsum(node, &midge_step_cumsum_f32, (midge_cumsum_params){0});
}

static midge_status lower_cumsum_integer(midge_node *node) {
    return emit_cumsum(node, &midge_step_cumsum_integer, (midge_cumsum_params){0});
}

static midge_status lower_cumsum_q8(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    const midge_cumsum_params params = {
        .input = midge_q8_of(&input),
        .output = midge_q8_of(&output),
        .multiplier = midge_multiplier_from_real((double)input.scale / (double)output.scale /
                                                 (1 << MIDGE_CUMSUM_SHIFT)),
    };
    return emit_cumsum(node, &midge_step_cumsum_q8, params);
}

static const midge_op_def cumsum = {TFL_OP_CUMSUM, {2, 2, 1}, .prepare = prepare_cumsum};

const midge_operator midge_op_cumsum_f32 = {&cumsum, MIDGE_SET_F32, .lower = lower_cumsum_f32};
const midge_operator midge_op_cumsum_q8 = {&cumsum, MIDGE_SET(MIDGE_INT8),
                                           .lower = lower_cumsum_q8};
const midge_operator midge_op_cumsum_any = {
    &cumsum, MIDGE_SET(MIDGE_INT32) | MIDGE_SET(MIDGE_INT64), .lower = lower_cumsum_integer};
