// REVERSE_SEQUENCE. For each index on one axis, the second input says how much of another axis to
// reverse.

#include "steps/indexing/reverse_sequence.h"
#include "ops/movement/axes.h"
#include "ops/movement/view.h"

typedef struct {
    int32_t sequence_axis;
    int32_t batch_axis;
} reverse_sequence_options;

static midge_status prepare_reverse_sequence(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor lengths = midge_node_input(node, 1);
    reverse_sequence_options *axes = node->options;
    axes->sequence_axis = midge_option(node, TFL_REVERSE_SEQUENCE_OPTIONS_SEQ_DIM);
    axes->batch_axis = midge_option(node, TFL_REVERSE_SEQUENCE_OPTIONS_BATCH_DIM);
    MIDGE_TRY(midge_resolve_axis(node, &input, &axes->sequence_axis));
    MIDGE_TRY(midge_resolve_axis(node, &input, &axes->batch_axis));
    if (axes->sequence_axis == axes->batch_axis)
        return midge_invalid(node, "has axis %d as both seq_dim and batch_dim",
                             (int)axes->batch_axis);
    MIDGE_TRY(midge_expect_indices(node, &lengths));
    MIDGE_TRY(midge_expect_shape(node, &lengths,
                                 &(midge_shape){1, {input.shape.dims[axes->batch_axis]}}));
    return midge_output_like_input(node);
}

static midge_status lower_reverse_sequence(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const reverse_sequence_options *axes = node->options;
    const midge_view view = midge_view_of(node, &input);
    midge_shape first_items = input.shape;
    first_items.dims[axes->sequence_axis] = 1;
    int32_t length_strides[MIDGE_MAX_RANK] = {0};
    length_strides[axes->batch_axis] = 1;
    midge_transfer transfer;
    midge_find_transfer(input.type, &first_items, &view, &view, length_strides, &transfer);

    const midge_reverse_sequence_params params = {
        .length_type = (int32_t)midge_node_input_type(node, 1),
        .extent = input.shape.dims[axes->sequence_axis],
        .stride = view.strides[axes->sequence_axis],
        .item_bytes = transfer.run,
        .loop = transfer.loop,
    };
    const midge_operand operands[] = {view.start, midge_output_operand(node, 0),
                                      midge_input_operand(node, 1)};
    return midge_emit(node, &midge_step_reverse_sequence, &params,
                      sizeof params - midge_loop_unused_bytes(&params.loop), operands);
}

// Limits of REVERSE_SEQUENCE: A length that is negative or past the end fails the run.
static const midge_op_def reverse_sequence = {TFL_OP_REVERSE_SEQUENCE,
                                              {2, 2, 1},
                                              .options_size = sizeof(reverse_sequence_options),
                                              .prepare = prepare_reverse_sequence,
                                              .copied_inputs = MIDGE_COPIES(0)};

const midge_operator midge_op_reverse_sequence = {&reverse_sequence, MIDGE_SET_PLAIN,
                                                  .lower = lower_reverse_sequence};
