// STABLEHLO_SCATTER: folds windows of updates into a copy of the first input, each at the place
// that a vector of indices gives.

#include "ops/reduce/function.h"
#include "ops/stablehlo.h"
#include "steps/reduce/accumulate.h"

enum { SCATTERED_DATA, UPDATE_INDICES, UPDATES };

static midge_status read_update_axes(midge_node *node, const midge_shape *windows,
                                     const int32_t *strides) {
    const midge_tensor data = midge_node_input(node, SCATTERED_DATA);
    const midge_tensor updates = midge_node_input(node, UPDATES);
    midge_axis_list within, unspanned;
    MIDGE_TRY(midge_read_axis_list(node, TFL_STABLEHLO_SCATTER_OPTIONS_UPDATE_WINDOW_DIMS, &updates,
                                   &within));
    MIDGE_TRY(midge_read_axis_list(node, TFL_STABLEHLO_SCATTER_OPTIONS_INSERTED_WINDOW_DIMS, &data,
                                   &unspanned));
    MIDGE_TRY(midge_expect_rank(node, &data, within.count + unspanned.count));
    MIDGE_TRY(midge_expect_rank(node, &updates, within.count + windows->rank));

    midge_window_scatter_params *params = node->options;
    params->update_count = midge_shape_count(&updates.shape);
    params->update_rank = updates.shape.rank;
    for (int32_t axis = 0, i = 0; axis < data.shape.rank; axis++) {
        if (!(unspanned.set >> axis & 1)) {
            const int32_t update_axis = within.axes[i++];
            params->update_axes[update_axis] =
                (midge_update_axis){updates.shape.dims[update_axis], axis, 0};
        }
    }
    for (int32_t axis = 0, i = 0; axis < updates.shape.rank; axis++) {
        if (within.set >> axis & 1)
            continue;
        if (updates.shape.dims[axis] != windows->dims[i])
            return midge_invalid_tensor(node, &updates, "has shape %p, but there are %p windows",
                                        midge_as_text(&updates.shape), midge_as_text(windows));
        params->update_axes[axis] = (midge_update_axis){updates.shape.dims[axis], -1, strides[i++]};
    }
    return MIDGE_OK;
}

static midge_status prepare_stablehlo_scatter(midge_node *node) {
    const midge_tensor data = midge_node_input(node, SCATTERED_DATA);
    const midge_tensor indices = midge_node_input(node, UPDATE_INDICES);
    const midge_tensor updates = midge_node_input(node, UPDATES);
    midge_window_scatter_params *params = node->options;
    MIDGE_TRY(midge_expect_type(node, &updates, data.type));
    MIDGE_TRY(midge_read_body_function(
        node, TFL_STABLEHLO_SCATTER_OPTIONS_UPDATE_COMPUTATION_SUBGRAPH_INDEX, &params->function));
    params->type = (int32_t)data.type;
    params->index_type = (int32_t)indices.type;
    params->output = data.shape;

    midge_index_vectors vectors;
    MIDGE_TRY(midge_read_index_vectors(node, TFL_STABLEHLO_SCATTER_OPTIONS_INDEX_VECTOR_DIM,
                                       TFL_STABLEHLO_SCATTER_OPTIONS_SCATTER_DIMS_TO_OPERAND_DIMS,
                                       &vectors));
    params->vector_length = vectors.indexed.count;
    params->vector_stride = vectors.stride;
    for (int32_t i = 0; i < vectors.indexed.count; i++)
        params->vector_axes[i] = vectors.indexed.axes[i];
    MIDGE_TRY(read_update_axes(node, &vectors.windows, vectors.strides));
    MIDGE_TRY(midge_output_like_input(node));
    return midge_expect_foldable(node, params->function);
}

static midge_status lower_stablehlo_scatter(midge_node *node) {
    const midge_operand operands[] = {midge_input_operand(node, UPDATE_INDICES),
                                      midge_input_operand(node, UPDATES),
                                      midge_output_operand(node, 0)};
    MIDGE_TRY(midge_emit_bytes(node, midge_input_operand(node, SCATTERED_DATA), operands[2],
                               midge_node_output_bytes(node, 0)));
    return midge_emit(node, &midge_step_scatter_windows, node->options,
                      sizeof(midge_window_scatter_params), operands);
}

// Limits of STABLEHLO_SCATTER: the body is empty, to replace values, or is a single add, multiply,
// minimum, maximum, logical and, or logical or.
static const midge_op_def scatter = {TFL_OP_STABLEHLO_SCATTER,
                                     {3, 3, 1},
                                     .options_size = sizeof(midge_window_scatter_params),
                                     .prepare = prepare_stablehlo_scatter,
                                     .copied_inputs =
                                         MIDGE_COPIES(SCATTERED_DATA) | MIDGE_COPIES(UPDATES)};

const midge_operator midge_op_stablehlo_scatter = {
    &scatter, MIDGE_SET_REAL | MIDGE_SET_SIGNED | MIDGE_SET_UNSIGNED | MIDGE_SET(MIDGE_BOOL),
    .lower = lower_stablehlo_scatter};
