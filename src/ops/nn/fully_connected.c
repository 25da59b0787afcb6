// FULLY_CONNECTED, with weights [output, input]. The data is read as rows, whatever its shape.

#include "ops/nn/weighted.h"

static midge_status prepare(midge_node *node) {
    const midge_tensor input = midge_node_input(node, MIDGE_WEIGHTED_INPUT);
    const midge_tensor weights = midge_node_input(node, MIDGE_WEIGHTED_WEIGHTS);
    if (midge_option(node, TFL_FULLY_CONNECTED_OPTIONS_WEIGHTS_FORMAT) !=
        TFL_FULLY_CONNECTED_OPTIONS_WEIGHTS_FORMAT_DEFAULT)
        return midge_unsupported_tensor(node, &weights, "is shuffled, which is not supported");
    MIDGE_TRY(midge_expect_rank(node, &weights, 2));

    const bool keeps_rank = midge_option(node, TFL_FULLY_CONNECTED_OPTIONS_KEEP_NUM_DIMS);
    const int32_t outputs = weights.shape.dims[0];
    const int32_t inputs = weights.shape.dims[1];
    const int32_t last = input.shape.rank - 1;
    const bool last_axis_fits = last >= 0 && input.shape.dims[last] == inputs;
    if (!last_axis_fits && (keeps_rank || inputs == 0 || midge_shape_count(&input.shape) % inputs))
        return midge_invalid_tensor(node, &input, "has shape %s, expected rows of %d",
                                    midge_shape_text(&input.shape).text, (int)inputs);
    const int32_t rows = last_axis_fits ? midge_shape_product(&input.shape, 0, last)
                                        : midge_shape_count(&input.shape) / inputs;

    midge_shape shape = keeps_rank ? input.shape : (midge_shape){2, {rows}};
    shape.dims[shape.rank - 1] = outputs;
    MIDGE_TRY(midge_node_set_output(node, 0, input.type, &shape));

    midge_fully_connected_params *params = node->options;
    params->shape = (midge_fully_connected){rows, inputs, outputs};
    return midge_prepare_weighted(node, 0, TFL_FULLY_CONNECTED_OPTIONS_FUSED_ACTIVATION_FUNCTION,
                                  &params->numbers);
}

static midge_status lower_f32(midge_node *node) {
    return midge_lower_weighted_f32(node, &midge_step_fully_connected_f32);
}

static midge_status lower_q8(midge_node *node) {
    return midge_lower_weighted_q8(node, &midge_step_fully_connected_q8);
}

const midge_op_def midge_fully_connected_def = {TFL_OP_FULLY_CONNECTED,
                                                {2, 3, 1},
                                                .options_size =
                                                    sizeof(midge_fully_connected_params),
                                                .prepare = prepare};

const midge_operator midge_op_fully_connected_f32 = {&midge_fully_connected_def, MIDGE_SET_F32,
                                                     MIDGE_SET_F32, .lower = lower_f32};
const midge_operator midge_op_fully_connected_q8 = {&midge_fully_connected_def, MIDGE_SET_Q8,
                                                    MIDGE_SET_Q8, .lower = lower_q8};
