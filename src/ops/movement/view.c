#include "ops/movement/view.h"

midge_view midge_view_at(midge_operand start, midge_type type, const midge_shape *shape) {
    midge_view view = {.start = start};
    midge_shape_strides(shape, midge_units_per_element(type), view.strides);
    return view;
}

midge_view midge_view_of(midge_node *node, const midge_tensor *tensor) {
    return midge_view_at(midge_operand_of(node, tensor), tensor->type, &tensor->shape);
}

midge_view midge_view_skip(midge_view view, int32_t axis, int32_t count) {
    view.offset += (uint32_t)count * (uint32_t)view.strides[axis];
    return view;
}

midge_view midge_view_without(midge_view view, int32_t axis) {
    for (; axis + 1 < MIDGE_MAX_RANK; axis++)
        view.strides[axis] = view.strides[axis + 1];
    return view;
}

midge_transfer midge_transfer_of(midge_type type, const midge_shape *box, const midge_view *from,
                                 const midge_view *to, const int32_t *index_strides) {
    // Inner axes that are contiguous on both sides become one run.
    int32_t run = midge_units_per_element(type);
    int32_t axis = box->rank - 1;
    for (; axis >= 0; run *= box->dims[axis--]) {
        if (box->dims[axis] > 1 &&
            (from->strides[axis] != run || to->strides[axis] != run || index_strides[axis] != 0))
            break;
    }
    midge_transfer transfer = {
        .unit_bits = MIDGE_MIN(midge_type_bits(type), 8),
        .run = (uint32_t)run,
        .offsets = {(int32_t)from->offset, (int32_t)to->offset},
        .loop = MIDGE_LOOP_ONCE,
    };
    for (; axis >= 0; axis--) {
        const midge_axis outer = {box->dims[axis],
                                  {from->strides[axis], to->strides[axis], index_strides[axis]}};
        midge_loop_wrap(&transfer.loop, outer);
    }
    return transfer;
}

midge_status midge_emit_transfer(midge_node *node, const midge_transfer *transfer,
                                 midge_operand source, midge_operand destination) {
    const size_t unused = midge_loop_unused_bytes(&transfer->loop);
    if (transfer->unit_bits < 8)
        return midge_emit(node, &midge_step_copy_packed, transfer, sizeof *transfer - unused,
                          (midge_operand[]){source, destination});

    const midge_copy_params params = {transfer->run, transfer->loop};
    const midge_operand operands[] = {
        midge_operand_plus(source, (size_t)transfer->offsets[0]),
        midge_operand_plus(destination, (size_t)transfer->offsets[1])};
    return midge_emit(node, &midge_step_copy, &params, sizeof params - unused, operands);
}

midge_status midge_emit_copy(midge_node *node, midge_type type, const midge_shape *box,
                             const midge_view *from, const midge_view *to) {
    static const int32_t no_indices[MIDGE_MAX_RANK] = {0};
    if (midge_shape_count(box) == 0)
        return MIDGE_OK;
    const midge_transfer transfer = midge_transfer_of(type, box, from, to, no_indices);
    return midge_emit_transfer(node, &transfer, from->start, to->start);
}
