// TRANSPOSE and REVERSE_V2. Their second input lists axes of the first.

#include "ops/movement/axes.h"
#include "ops/movement/mover.h"

typedef struct {
    int32_t count;
    int32_t axes[MIDGE_MAX_RANK];
} transpose_options;

static midge_status read_axes(midge_node *node, int32_t count) {
    const midge_tensor input = midge_node_input(node, 0);
    transpose_options *listed = node->options;
    listed->count = count;
    MIDGE_TRY(midge_read_list(node, 1, count, listed->axes));
    uint32_t seen = 0;
    for (int32_t i = 0; i < count; i++) {
        MIDGE_TRY(midge_resolve_axis(node, &input, &listed->axes[i]));
        if (seen >> listed->axes[i] & 1)
            return midge_invalid(node, "names axis %d twice", (int)listed->axes[i]);
        seen |= 1u << listed->axes[i];
    }
    return MIDGE_OK;
}

// TRANSPOSE ---------------------------------------------------------------------------------------

// Output axis i is input axis axes[i].
static midge_status prepare_transpose(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    MIDGE_TRY(read_axes(node, input.shape.rank));
    midge_shape shape = input.shape;
    for (int32_t axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = input.shape.dims[((const transpose_options *)node->options)->axes[axis]];
    return midge_node_set_output(node, 0, input.type, &shape);
}

static midge_status move_transpose(midge_node *node, midge_move_operands *ends) {
    midge_view from = ends->from;
    for (int32_t axis = 0; axis < ends->output.rank; axis++)
        from.strides[axis] =
            ends->from.strides[((const transpose_options *)node->options)->axes[axis]];
    return midge_emit_copy(node, ends->type, &ends->output, &from, &ends->to);
}

static midge_status lower_transpose(midge_node *node) {
    return midge_move_elements(node, move_transpose);
}

// REVERSE_V2 --------------------------------------------------------------------------------------

static midge_status prepare_reverse(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor axes = midge_node_input(node, 1);
    const int32_t count = midge_shape_count(&axes.shape);
    if (count > input.shape.rank)
        return midge_invalid_tensor(node, &axes, "names %d axes, but the input has %d", (int)count,
                                    (int)input.shape.rank);
    MIDGE_TRY(read_axes(node, count));
    return midge_output_like_input(node);
}

static midge_status move_reverse(midge_node *node, midge_move_operands *ends) {
    const transpose_options *listed = node->options;
    for (int32_t i = 0; i < listed->count; i++) {
        const int32_t axis = listed->axes[i];
        midge_view_advance(&ends->from, axis, ends->input.dims[axis] - 1);
        ends->from.strides[axis] = -ends->from.strides[axis];
    }
    return midge_emit_copy(node, ends->type, &ends->output, &ends->from, &ends->to);
}

static midge_status lower_reverse(midge_node *node) {
    return midge_move_elements(node, move_reverse);
}

static const midge_op_def transpose = {TFL_OP_TRANSPOSE,
                                       {2, 2, 1},
                                       .options_size = sizeof(transpose_options),
                                       .prepare = prepare_transpose,
                                       .copied_inputs = MIDGE_COPIES(0)};
// Limits of REVERSE_V2: In a fixed buffer the axes must be constant.
static const midge_op_def reverse_def = {TFL_OP_REVERSE_V2,
                                         {2, 2, 1},
                                         .options_size = sizeof(transpose_options),
                                         .prepare = prepare_reverse,
                                         .copied_inputs = MIDGE_COPIES(0)};

const midge_operator midge_op_transpose = {&transpose, MIDGE_SET_MOVABLE, .lower = lower_transpose};
const midge_operator midge_op_reverse_v2 = {&reverse_def, MIDGE_SET_MOVABLE,
                                            .lower = lower_reverse};
