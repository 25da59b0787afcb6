// GATHER and GATHER_ND. The second input holds the indices.

#include "ops/indexing/indexed.h"
#include "ops/movement/axes.h"
#include "ops/movement/mover.h"

// GATHER ------------------------------------------------------------------------------------------

typedef struct {
    int32_t axis;
    int32_t batch_rank; // The number of leading axes that the data and the indices share.
} gather_options;

static midge_status prepare_gather(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor indices = midge_node_input(node, 1);
    const int32_t batch_dims = midge_option(node, TFL_GATHER_OPTIONS_BATCH_DIMS);
    const int32_t batch_rank = batch_dims < 0 ? batch_dims + indices.shape.rank : batch_dims;
    int32_t axis = midge_option(node, TFL_GATHER_OPTIONS_AXIS);
    MIDGE_TRY(midge_expect_indices(node, &indices));
    MIDGE_TRY(midge_resolve_axis(node, &input, &axis));
    if (batch_rank < 0 || batch_rank > MIDGE_MIN(axis, indices.shape.rank))
        return midge_invalid(node, "has batch_dims %d, with axis %d and indices of rank %d",
                             (int)batch_dims, (int)axis, (int)indices.shape.rank);
    midge_shape shape = indices.shape;
    for (int32_t i = 0; i < batch_rank; i++)
        shape.dims[i] = input.shape.dims[i];
    MIDGE_TRY(midge_expect_shape(node, &indices, &shape));
    *(gather_options *)node->options = (gather_options){axis, batch_rank};

    shape.rank = 0;
    midge_shape_append_axes(&shape, &input.shape, 0, axis);
    midge_shape_append_axes(&shape, &indices.shape, batch_rank, indices.shape.rank);
    midge_shape_append_axes(&shape, &input.shape, axis + 1, input.shape.rank);
    return midge_node_set_output(node, 0, input.type, &shape);
}

static midge_status move_gather(midge_node *node, midge_move_operands *ends) {
    const gather_options *gather = node->options;
    return midge_emit_gather(node, ends, 1, gather->axis, gather->batch_rank);
}

static midge_status lower_gather(midge_node *node) {
    return midge_move_elements(node, move_gather);
}

static midge_status gather_strings(midge_node *node) {
    MIDGE_TRY(prepare_gather(node));
    return midge_move_strings(node, move_gather);
}

// GATHER_ND ---------------------------------------------------------------------------------------

static midge_status prepare_gather_nd(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor indices = midge_node_input(node, 1);
    midge_shape shape;
    MIDGE_TRY(midge_shape_of_slices(node, &indices, &input.shape, &shape));
    return midge_node_set_output(node, 0, input.type, &shape);
}

static midge_status move_gather_nd(midge_node *node, midge_move_operands *ends) {
    const midge_shape indices = midge_node_input_shape(node, 1);
    midge_indexing indexing = {&midge_step_gather, .input = 1};
    midge_index_by_coordinates(&indexing, &indices, &ends->input, &ends->from);
    return midge_emit_indexed(node, ends->type, &ends->output, &ends->from, &ends->to, &indexing);
}

static midge_status lower_gather_nd(midge_node *node) {
    return midge_move_elements(node, move_gather_nd);
}

static midge_status gather_nd_strings(midge_node *node) {
    MIDGE_TRY(prepare_gather_nd(node));
    return midge_move_strings(node, move_gather_nd);
}

// Limits of GATHER, GATHER_ND: An index that is negative or past the end fails the run.
static const midge_op_def gather = {TFL_OP_GATHER,
                                    {2, 2, 1},
                                    .options_size = sizeof(gather_options),
                                    .prepare = prepare_gather,
                                    .copied_inputs = MIDGE_COPIES(0)};
static const midge_op_def gather_string = {
    TFL_OP_GATHER, {2, 2, 1}, .options_size = sizeof(gather_options), .prepare = gather_strings};
static const midge_op_def gather_nd = {
    TFL_OP_GATHER_ND, {2, 2, 1}, .prepare = prepare_gather_nd, .copied_inputs = MIDGE_COPIES(0)};
static const midge_op_def gather_nd_string = {
    TFL_OP_GATHER_ND, {2, 2, 1}, .prepare = gather_nd_strings};

const midge_operator midge_op_gather = {&gather, MIDGE_SET_MOVABLE, .lower = lower_gather};
const midge_operator midge_op_gather_string = {&gather_string, .types = MIDGE_SET(MIDGE_STRING)};
const midge_operator midge_op_gather_nd = {&gather_nd, MIDGE_SET_MOVABLE, .lower = lower_gather_nd};
const midge_operator midge_op_gather_nd_string = {&gather_nd_string,
                                                  .types = MIDGE_SET(MIDGE_STRING)};
