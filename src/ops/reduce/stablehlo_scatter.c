// STABLEHLO_SCATTER: folds windows of updates into a copy of the first input, each at the place
// that a vector of indices gives.

#include "ops/reduce/function.h"
#include "steps/accumulate.h"

enum { DATA, INDICES, UPDATES };

typedef struct {
    int32_t count;
    int32_t axes[MIDGE_MAX_RANK];
    uint32_t set; // A bit for each.
} axis_list;

static midge_status read_axes(midge_node *node, midge_field field, const midge_tensor *tensor,
                              axis_list *list) {
    const midge_vector listed = midge_vector_option(node, field);
    *list = (axis_list){0};
    for (uint32_t i = 0; i < listed.count; i++) {
        int32_t axis = midge_saturate(midge_load_integer(MIDGE_INT64, listed.items, i));
        MIDGE_TRY(midge_resolve_axis(node, tensor, &axis));
        if (list->set >> axis & 1)
            return midge_invalid_tensor(node, tensor, "has axis %d named twice", (int)axis);
        list->set |= 1u << axis;
        list->axes[list->count++] = axis;
    }
    return MIDGE_OK;
}

// Fills in the index vector, and gives the shape and strides of the indices without its axis.
static midge_status read_vector(midge_node *node, midge_shape *windows, int32_t *strides) {
    const midge_tensor data = midge_node_input(node, DATA);
    const midge_tensor indices = midge_node_input(node, INDICES);
    const midge_field field = TFL_STABLEHLO_SCATTER_OPTIONS_INDEX_VECTOR_DIM;
    int32_t axis =
        midge_saturate(midge_table_integer(midge_file_options(&node->file, field), field));
    midge_window_scatter_params *params = node->options;
    *windows = indices.shape;
    midge_shape_strides(windows, 1, strides);

    // The axis just past the last makes each index a vector.
    params->vector_length = 1;
    if (axis != windows->rank) {
        MIDGE_TRY(midge_resolve_axis(node, &indices, &axis));
        params->vector_length = windows->dims[axis];
        params->vector_stride = strides[axis];
        for (windows->rank--; axis < windows->rank; axis++) {
            windows->dims[axis] = windows->dims[axis + 1];
            strides[axis] = strides[axis + 1];
        }
    }

    axis_list indexed;
    MIDGE_TRY(read_axes(node, TFL_STABLEHLO_SCATTER_OPTIONS_SCATTER_DIMS_TO_OPERAND_DIMS, &data,
                        &indexed));
    if (indexed.count != params->vector_length)
        return midge_invalid_tensor(node, &indices, "has vectors of %d indices for %d axes",
                                    (int)params->vector_length, (int)indexed.count);
    for (int32_t i = 0; i < indexed.count; i++)
        params->vector_axes[i] = indexed.axes[i];
    return MIDGE_OK;
}

static midge_status read_update_axes(midge_node *node, const midge_shape *windows,
                                     const int32_t *strides) {
    const midge_tensor data = midge_node_input(node, DATA);
    const midge_tensor updates = midge_node_input(node, UPDATES);
    axis_list within, unspanned;
    MIDGE_TRY(read_axes(node, TFL_STABLEHLO_SCATTER_OPTIONS_UPDATE_WINDOW_DIMS, &updates, &within));
    MIDGE_TRY(
        read_axes(node, TFL_STABLEHLO_SCATTER_OPTIONS_INSERTED_WINDOW_DIMS, &data, &unspanned));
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
            return midge_invalid_tensor(node, &updates, "has shape %s, but there are %s windows",
                                        midge_shape_text(&updates.shape).text,
                                        midge_shape_text(windows).text);
        params->update_axes[axis] = (midge_update_axis){updates.shape.dims[axis], -1, strides[i++]};
    }
    return MIDGE_OK;
}

static midge_status prepare(midge_node *node) {
    const midge_tensor data = midge_node_input(node, DATA);
    const midge_tensor indices = midge_node_input(node, INDICES);
    const midge_tensor updates = midge_node_input(node, UPDATES);
    midge_window_scatter_params *params = node->options;
    MIDGE_TRY(midge_expect_type(node, &indices, midge_index_type(&indices)));
    MIDGE_TRY(midge_expect_type(node, &updates, data.type));
    MIDGE_TRY(midge_read_body_function(
        node, TFL_STABLEHLO_SCATTER_OPTIONS_UPDATE_COMPUTATION_SUBGRAPH_INDEX, &params->function));
    params->type = (int32_t)data.type;
    params->index_type = (int32_t)indices.type;
    params->output = data.shape;

    midge_shape windows;
    int32_t strides[MIDGE_MAX_RANK];
    MIDGE_TRY(read_vector(node, &windows, strides));
    MIDGE_TRY(read_update_axes(node, &windows, strides));
    return midge_output_like_input(node);
}

static midge_status lower(midge_node *node) {
    const midge_operand operands[] = {midge_input_operand(node, INDICES),
                                      midge_input_operand(node, UPDATES),
                                      midge_output_operand(node, 0)};
    MIDGE_TRY(midge_emit_bytes(node, midge_input_operand(node, DATA), operands[2],
                               midge_node_output(node, 0).bytes));
    return midge_emit(node, &midge_step_scatter_windows, node->options,
                      sizeof(midge_window_scatter_params), operands);
}

// Limits of STABLEHLO_SCATTER: the body is empty, to replace values, or is a single add, multiply,
// minimum, maximum, logical and, or logical or.
static const midge_op_def scatter = {TFL_OP_STABLEHLO_SCATTER,
                                     {3, 3, 1},
                                     .options_size = sizeof(midge_window_scatter_params),
                                     .prepare = prepare};

const midge_operator midge_op_stablehlo_scatter = {
    &scatter, MIDGE_SET_REAL | MIDGE_SET_SIGNED | MIDGE_SET_UNSIGNED | MIDGE_SET(MIDGE_BOOL),
    .lower = lower};
