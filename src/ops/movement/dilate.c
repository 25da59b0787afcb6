// DILATE and STABLEHLO_PAD, which put their last input between the elements of the first.

#include "ops/movement/axes.h"
#include "ops/movement/background.h"
#include "ops/movement/spread.h"
#include "ops/stablehlo.h"

static uint32_t padding_input(const midge_node *node) {
    return node->file.inputs.count - 1;
}

static midge_status set_output(midge_node *node, const midge_tensor *input) {
    const midge_shape shape = midge_spread_shape(node->options, &input->shape);
    MIDGE_TRY(midge_node_set_output(node, 0, input->type, &shape));
    return midge_expect_element(node, padding_input(node));
}

static midge_status prepare_dilate(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    midge_spread *spread = node->options;
    *spread = (midge_spread){0};
    MIDGE_TRY(midge_read_list_from(node, 1, input.shape.rank, 1, spread->gaps));
    for (int32_t axis = 0; axis < input.shape.rank; axis++)
        spread->gaps[axis]--;
    return set_output(node, &input);
}

static midge_status prepare_stablehlo_pad(midge_node *node) {
    const midge_attribute low = {TFL_STABLEHLO_PAD_OPTIONS_EDGE_PADDING_LOW, "edge_padding_low"};
    const midge_attribute high = {TFL_STABLEHLO_PAD_OPTIONS_EDGE_PADDING_HIGH, "edge_padding_high"};
    const midge_attribute gaps = {TFL_STABLEHLO_PAD_OPTIONS_INTERIOR_PADDING, "interior_padding"};
    const midge_tensor input = midge_node_input(node, 0);
    midge_spread *spread = node->options;
    MIDGE_TRY(midge_read_attribute(node, low, input.shape.rank, INT32_MIN, spread->before));
    MIDGE_TRY(midge_read_attribute(node, high, input.shape.rank, INT32_MIN, spread->after));
    MIDGE_TRY(midge_read_attribute(node, gaps, input.shape.rank, 0, spread->gaps));
    return set_output(node, &input);
}

static midge_status lower_dilate(midge_node *node) {
    const midge_operand padding = midge_input_operand(node, padding_input(node));
    return midge_emit_spread(node, node->options, padding, midge_output_operand(node, 0));
}

static const midge_op_def dilate = {TFL_OP_DILATE,
                                    {3, 3, 1},
                                    .options_size = sizeof(midge_spread),
                                    .prepare = prepare_dilate,
                                    .copied_inputs = MIDGE_COPIES(0) | MIDGE_COPIES(2)};
static const midge_op_def pad = {TFL_OP_STABLEHLO_PAD,
                                 {2, 2, 1},
                                 .options_size = sizeof(midge_spread),
                                 .prepare = prepare_stablehlo_pad,
                                 .copied_inputs = MIDGE_COPIES(0) | MIDGE_COPIES(1)};

const midge_operator midge_op_dilate = {&dilate, MIDGE_SET_PLAIN, .lower = lower_dilate};
const midge_operator midge_op_stablehlo_pad = {&pad, MIDGE_SET_PLAIN, .lower = lower_dilate};
