#include "ops/indexing/indexed.h"

#include <string.h>

#include "ops/movement/axes.h"

midge_status midge_emit_indexed(midge_node *node, midge_type type, const midge_shape *box,
                                const midge_view *from, const midge_view *to,
                                midge_indexing *indexing) {
    if (midge_shape_count(box) == 0)
        return MIDGE_OK;
    midge_indexed_params *params = &indexing->params;
    midge_find_transfer(type, box, from, to, indexing->strides, &params->transfer);
    params->type = (uint8_t)type;
    params->index_type = (uint8_t)midge_node_input_type(node, indexing->input);
    const size_t rule_bytes = params->rule_count * sizeof params->rules[0];
    const midge_operand operands[] = {from->start, to->start,
                                      midge_input_operand(node, indexing->input)};
    return midge_emit(node, indexing->kind, params,
                      offsetof(midge_indexed_params, rules) + rule_bytes, operands);
}

// Sets up `indexing`, and turns the input's view into one along the output's axes. There the
// indices' own axes take the place of `axis`.
static MIDGE_OWN_FRAME void index_one_axis(const midge_node *node, midge_move_operands *ends,
                                           int32_t axis, int32_t batch_rank,
                                           midge_indexing *indexing) {
    midge_tensor tensor;
    midge_node_read_tensor(node, midge_node_input_index(node, indexing->input), &tensor);
    const midge_shape *indices = &tensor.shape;
    int32_t *strides = ends->from.strides;
    indexing->params.rules[indexing->params.rule_count++] =
        (midge_index_rule){.extent = ends->input.dims[axis], .stride = strides[axis]};
    for (int32_t i = indices->rank - 1, stride = 1; i >= 0; stride *= indices->dims[i--])
        indexing->strides[i < batch_rank ? i : axis + i - batch_rank] = stride;
    const size_t own_rank = (size_t)(indices->rank - batch_rank);
    memmove(strides + axis + own_rank, strides + axis + 1,
            (size_t)(ends->input.rank - axis - 1) * sizeof *strides);
    memset(strides + axis, 0, own_rank * sizeof *strides);
}

midge_status midge_emit_gather(midge_node *node, midge_move_operands *ends, uint32_t input,
                               int32_t axis, int32_t batch_rank) {
    midge_indexing indexing = {&midge_step_gather, input};
    index_one_axis(node, ends, axis, batch_rank, &indexing);
    return midge_emit_indexed(node, ends->type, &ends->output, &ends->from, &ends->to, &indexing);
}

midge_status midge_shape_of_slices(midge_node *node, const midge_tensor *indices,
                                   const midge_shape *array, midge_shape *slices) {
    MIDGE_TRY(midge_expect_indices(node, indices));
    const int32_t depth = midge_shape_from_end(&indices->shape, 0);
    if (indices->shape.rank == 0 || depth > array->rank)
        return midge_invalid_tensor(node, indices,
                                    "has shape %p, expected a last axis of at most %d coordinates",
                                    midge_as_text(&indices->shape), (int)array->rank);
    *slices = midge_shape_without(&indices->shape, indices->shape.rank - 1);
    midge_shape_append_axes(slices, array, depth, array->rank);
    return MIDGE_OK;
}

void midge_index_by_coordinates(midge_indexing *indexing, const midge_shape *indices,
                                const midge_shape *array, midge_view *view) {
    const int32_t outer = indices->rank - 1;
    const int32_t depth = indices->dims[outer];
    midge_shape_strides(indices, 1, indexing->strides);
    indexing->strides[outer] = 0;
    indexing->params.rule_count = (uint16_t)depth;
    for (int32_t axis = 0; axis < depth; axis++)
        indexing->params.rules[axis] = (midge_index_rule){
            .position = axis, .extent = array->dims[axis], .stride = view->strides[axis]};

    midge_view slices = {.start = view->start};
    for (int32_t axis = depth; axis < array->rank; axis++)
        slices.strides[outer + axis - depth] = view->strides[axis];
    *view = slices;
}
