// BROADCAST_TO, FILL and ZEROS_LIKE. FILL is BROADCAST_TO with its inputs the other way round.

#include "ops/movement/axes.h"
#include "ops/movement/background.h"
#include "ops/movement/mover.h"

static midge_status prepare_broadcast(midge_node *node) {
    const midge_tensor input = midge_node_input(node, node->def->data_input);
    midge_shape shape;
    midge_shape common;
    MIDGE_TRY(midge_read_extents(node, 1u - node->def->data_input, &shape));
    if (!midge_shape_broadcast(&input.shape, &shape, &common) ||
        !midge_shape_equal(&common, &shape))
        return midge_invalid_tensor(node, &input, "has shape %p, which does not broadcast to %p",
                                    midge_as_text(&input.shape), midge_as_text(&shape));
    return midge_node_set_output(node, 0, input.type, &shape);
}

static midge_status move_broadcast(midge_node *node, midge_move_operands *ends) {
    const int32_t added = ends->output.rank - ends->input.rank;
    midge_view from = {.start = ends->from.start};
    for (int32_t axis = 0; axis < ends->input.rank; axis++)
        from.strides[added + axis] = ends->input.dims[axis] == 1 ? 0 : ends->from.strides[axis];
    return midge_emit_copy(node, ends->type, &ends->output, &from, &ends->to);
}

static midge_status lower_broadcast(midge_node *node) {
    return midge_move_elements(node, move_broadcast);
}

static midge_status fill_strings(midge_node *node) {
    MIDGE_TRY(prepare_broadcast(node));
    return midge_move_strings(node, move_broadcast);
}

static midge_status prepare_zeros(midge_node *node) {
    MIDGE_TRY(midge_output_like_input(node));
    return midge_expect_real_zero(node);
}

static const midge_op_def broadcast_to = {
    TFL_OP_BROADCAST_TO, {2, 2, 1}, .prepare = prepare_broadcast, .copied_inputs = MIDGE_COPIES(0)};
static const midge_op_def fill_def = {TFL_OP_FILL,
                                      {2, 2, 1},
                                      .data_input = 1,
                                      .prepare = prepare_broadcast,
                                      .copied_inputs = MIDGE_COPIES(1)};
static const midge_op_def fill_string = {
    TFL_OP_FILL, {2, 2, 1}, .data_input = 1, .prepare = fill_strings};
static const midge_op_def zeros_like = {TFL_OP_ZEROS_LIKE, {1, 1, 1}, .prepare = prepare_zeros};

const midge_operator midge_op_broadcast_to = {&broadcast_to, MIDGE_SET_MOVABLE,
                                              .lower = lower_broadcast};
const midge_operator midge_op_fill = {&fill_def, MIDGE_SET_MOVABLE, .lower = lower_broadcast};
const midge_operator midge_op_fill_string = {&fill_string, .types = MIDGE_SET(MIDGE_STRING)};
const midge_operator midge_op_zeros_like = {&zeros_like, MIDGE_SET_PLAIN,
                                            .lower = midge_fill_with_real_zero};
