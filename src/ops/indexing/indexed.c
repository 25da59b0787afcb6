#include "ops/indexing/indexed.h"

#include <string.h>

#include "ops/movement/axes.h"

midge_status midge_emit_indexed(midge_node *node, midge_type type, const midge_shape *box,
                                const midge_view *from, const midge_view *to,
                                const midge_indexing *indexing) {
    if (midge_shape_count(box) == 0)
        return MIDGE_OK;
    const midge_tensor indices = midge_node_input(node, indexing->input);
    midge_indexed_params params = {
        .transfer = midge_transfer_of(type, box, from, to, indexing->strides),
        .type = (uint8_t)type,
        .index_type = (uint8_t)indices.type,
        .rule_count = (uint16_t)indexing->rule_count,
    };
    const size_t rule_bytes = params.rule_count * sizeof params.rules[0];
    memcpy(params.rules, indexing->rules, rule_bytes);
    const midge_operand operands[] = {from->start, to->start, midge_operand_of(node, &indices)};
    return midge_emit(node, indexing->kind, &params,
                      offsetof(midge_indexed_params, rules) + rule_bytes, operands);
}

midge_status midge_emit_gather(midge_node *node, const midge_move_operands *ends, uint32_t input,
                               int32_t axis, int32_t batch_rank) {
    const midge_shape indices = midge_node_input(node, input).shape;
    int32_t index_strides[MIDGE_MAX_RANK];
    midge_shape_strides(&indices, 1, index_strides);

    // In the output, the indices' own axes take the place of `axis`.
    const int32_t own_rank = indices.rank - batch_rank;
    midge_indexing indexing = {
        &midge_step_gather, input, .rule_count = 1,
        .rules = {{.extent = ends->input.dims[axis], .stride = ends->from.strides[axis]}}};
    for (int32_t i = 0; i < indices.rank; i++)
        indexing.strides[i < batch_rank ? i : axis + i - batch_rank] = index_strides[i];
    midge_view from = {.start = ends->from.start};
    for (int32_t i = 0; i < ends->input.rank; i++) {
        if (i != axis)
            from.strides[i < axis ? i : i - 1 + own_rank] = ends->from.strides[i];
    }
    return midge_emit_indexed(node, ends->type, &ends->output, &from, &ends->to, &indexing);
}

midge_status midge_shape_of_slices(midge_node *node, const midge_tensor *indices,
                                   const midge_shape *array, midge_shape *slices) {
    MIDGE_TRY(midge_expect_indices(node, indices));
    const int32_t depth = midge_shape_from_end(&indices->shape, 0);
    if (indices->shape.rank == 0 || depth > array->rank)
        return midge_invalid_tensor(node, indices,
                                    "has shape %s, expected a last axis of at most %d coordinates",
                                    midge_shape_text(&indices->shape).text, (int)array->rank);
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
    indexing->rule_count = depth;
    for (int32_t axis = 0; axis < depth; axis++)
        indexing->rules[axis] = (midge_index_rule){
            .position = axis, .extent = array->dims[axis], .stride = view->strides[axis]};

    midge_view slices = {.start = view->start};
    for (int32_t axis = depth; axis < array->rank; axis++)
        slices.strides[outer + axis - depth] = view->strides[axis];
    *view = slices;
}
