// STABLEHLO_GATHER: takes a window of the first input for each vector of indices. The indices are
// clamped so that the window fits inside the input.

#include "ops/indexing/indexed.h"
#include "ops/stablehlo.h"

typedef struct {
    midge_index_vectors vectors;
    int32_t sizes[MIDGE_MAX_RANK]; // The window's size along each axis of the input.
    uint32_t collapsed;            // One bit for each input axis that the output omits.
    uint32_t within;               // A bit for each axis of the output that is within a window.
} stablehlo_gather_options;

static midge_status read_gather_window(midge_node *node, const midge_tensor *input,
                                       stablehlo_gather_options *gather, int32_t *rank) {
    const midge_attribute sizes = {TFL_STABLEHLO_GATHER_OPTIONS_SLICE_SIZES, "slice_sizes"};
    midge_axis_list collapsed;
    MIDGE_TRY(midge_read_attribute(node, sizes, input->shape.rank, 0, gather->sizes));
    MIDGE_TRY(midge_read_axis_list(node, TFL_STABLEHLO_GATHER_OPTIONS_COLLAPSED_SLICE_DIMS, input,
                                   &collapsed));
    for (int32_t axis = 0; axis < input->shape.rank; axis++) {
        const int32_t size = gather->sizes[axis];
        if (size > input->shape.dims[axis])
            return midge_invalid_tensor(node, input, "has shape %p, so axis %d has no slice of %d",
                                        midge_as_text(&input->shape), (int)axis, (int)size);
        if (collapsed.set >> axis & 1 && size != 1)
            return midge_invalid(node, "collapses axis %d, whose slice has size %d, not 1",
                                 (int)axis, (int)size);
    }
    gather->collapsed = collapsed.set;
    *rank = input->shape.rank - collapsed.count;
    return MIDGE_OK;
}

// Fills one value per output axis. Axes within a window take theirs from `of_input`, skipping
// collapsed axes. The other axes take theirs from `of_windows`.
static void arrange(const stablehlo_gather_options *gather, int32_t rank, const int32_t *of_input,
                    const int32_t *of_windows, int32_t *of_output) {
    for (int32_t axis = 0, input_axis = 0; axis < rank; axis++) {
        while (gather->collapsed >> input_axis & 1)
            input_axis++;
        of_output[axis] = gather->within >> axis & 1 ? of_input[input_axis++] : *of_windows++;
    }
}

static midge_status prepare_stablehlo_gather(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    stablehlo_gather_options *gather = node->options;
    int32_t window_rank = 0;
    MIDGE_TRY(midge_read_index_vectors(node, TFL_STABLEHLO_GATHER_OPTIONS_INDEX_VECTOR_DIM,
                                       TFL_STABLEHLO_GATHER_OPTIONS_START_INDEX_MAP,
                                       &gather->vectors));
    MIDGE_TRY(read_gather_window(node, &input, gather, &window_rank));

    const midge_attribute offset_dims = {TFL_STABLEHLO_GATHER_OPTIONS_OFFSET_DIMS, "offset_dims"};
    midge_shape shape = {.rank = window_rank + gather->vectors.windows.rank};
    int32_t axes[MIDGE_MAX_RANK];
    MIDGE_TRY(midge_read_attribute(node, offset_dims, window_rank, 0, axes));
    gather->within = 0;
    for (int32_t i = 0; i < window_rank; i++) {
        if (axes[i] >= shape.rank || (i > 0 && axes[i] <= axes[i - 1]))
            return midge_invalid(node, "has offset_dims that are not rising and below %d",
                                 (int)shape.rank);
        gather->within |= 1u << axes[i];
    }
    if (shape.rank <= MIDGE_MAX_RANK)
        arrange(gather, shape.rank, gather->sizes, gather->vectors.windows.dims, shape.dims);
    return midge_node_set_output(node, 0, input.type, &shape);
}

static midge_status move_stablehlo_gather(midge_node *node, midge_move_operands *ends) {
    static const int32_t still[MIDGE_MAX_RANK] = {0};
    const stablehlo_gather_options *gather = node->options;
    const midge_index_vectors *vectors = &gather->vectors;
    midge_indexing indexing = {&midge_step_gather, 1,
                               .params.rule_count = (uint16_t)vectors->indexed.count};
    for (int32_t i = 0; i < indexing.params.rule_count; i++) {
        const int32_t axis = vectors->indexed.axes[i];
        indexing.params.rules[i] = (midge_index_rule){i * vectors->stride, ends->input.dims[axis],
                                                      ends->from.strides[axis],
                                                      gather->sizes[axis] - 1, MIDGE_INDEX_CLAMP};
    }
    midge_view from = {.start = ends->from.start};
    arrange(gather, ends->output.rank, ends->from.strides, still, from.strides);
    arrange(gather, ends->output.rank, still, vectors->strides, indexing.strides);
    return midge_emit_indexed(node, ends->type, &ends->output, &from, &ends->to, &indexing);
}

static midge_status lower_stablehlo_gather(midge_node *node) {
    return midge_move_elements(node, move_stablehlo_gather);
}

static const midge_op_def gather_def = {TFL_OP_STABLEHLO_GATHER,
                                        {2, 2, 1},
                                        .options_size = sizeof(stablehlo_gather_options),
                                        .prepare = prepare_stablehlo_gather,
                                        .copied_inputs = MIDGE_COPIES(0)};

const midge_operator midge_op_stablehlo_gather = {&gather_def, MIDGE_SET_MOVABLE,
                                                  .lower = lower_stablehlo_gather};
