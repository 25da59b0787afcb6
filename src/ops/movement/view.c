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
    midge_view_advance(&view, axis, count);
    return view;
}

void midge_view_drop_axis(midge_view *view, int32_t axis) {
    for (; axis + 1 < MIDGE_MAX_RANK; axis++)
        view->strides[axis] = view->strides[axis + 1];
}

void midge_find_transfer(midge_type type, const midge_shape *box, const midge_view *from,
                         const midge_view *to, const int32_t *index_strides,
                         midge_transfer *transfer) {
    // Inner axes that are contiguous on both sides become one run.
    int32_t run = midge_units_per_element(type);
    int32_t axis = box->rank - 1;
    for (; axis >= 0; run *= box->dims[axis--]) {
        if (box->dims[axis] > 1 &&
            (from->strides[axis] != run || to->strides[axis] != run || index_strides[axis] != 0))
            break;
    }
    *transfer = (midge_transfer){
        .unit_bits = MIDGE_MIN(midge_type_bits(type), 8),
        .run = (uint32_t)run,
        .offsets = {(int32_t)from->offset, (int32_t)to->offset},
        .loop = MIDGE_LOOP_ONCE,
    };
    for (; axis >= 0; axis--) {
        const midge_axis outer = {box->dims[axis],
                                  {from->strides[axis], to->strides[axis], index_strides[axis]}};
        midge_loop_wrap(&transfer->loop, outer);
    }
}

midge_status midge_emit_transfer(midge_node *node, const midge_transfer *transfer,
                                 midge_operand source, midge_operand destination) {
    const size_t unused = midge_loop_unused_bytes(&transfer->loop);
    if (transfer->unit_bits < 8)
        return midge_emit(node, &midge_step_copy_packed, transfer, sizeof *transfer - unused,
                          (midge_operand[]){source, destination});

    const midge_operand operands[] = {
        midge_operand_plus(source, (size_t)transfer->offsets[0]),
        midge_operand_plus(destination, (size_t)transfer->offsets[1])};
    if (midge_loop_points(&transfer->loop, 0) == 1)
        return midge_emit_bytes(node, operands[0], operands[1], transfer->run);
    enum { START = offsetof(midge_transfer, run) };
    _Static_assert(sizeof *transfer - START == sizeof(midge_copy_params), "the two must end alike");
    return midge_emit(node, &midge_step_copy, (const uint8_t *)transfer + START,
                      sizeof(midge_copy_params) - unused, operands);
}

midge_status midge_emit_copy(midge_node *node, midge_type type, const midge_shape *box,
                             const midge_view *from, const midge_view *to) {
    static const int32_t no_indices[MIDGE_MAX_RANK] = {0};
    if (midge_shape_count(box) == 0)
        return MIDGE_OK;
    midge_transfer transfer;
    midge_find_transfer(type, box, from, to, no_indices, &transfer);
    return midge_emit_transfer(node, &transfer, from->start, to->start);
}

static MIDGE_OWN_FRAME void view_tensor(midge_node *node, int32_t index, midge_shape *shape,
                                        midge_view *view) {
    midge_tensor tensor;
    midge_node_read_tensor(node, index, &tensor);
    *shape = tensor.shape;
    *view = midge_view_of(node, &tensor);
}

midge_status midge_emit_pieces(midge_node *node, int32_t whole, int32_t axis, bool joins) {
    const midge_type type = midge_node_output_type(node, 0);
    const midge_vector pieces = joins ? node->file.inputs : node->file.outputs;
    midge_shape shape;
    midge_view rest, piece;
    view_tensor(node, whole, &shape, &rest);
    const int32_t rank = shape.rank, stride = rest.strides[axis];
    for (uint32_t i = 0; i < pieces.count; i++) {
        view_tensor(node, midge_vector_int32(pieces, i), &shape, &piece);
        // Either every piece lacks the axis, or none does.
        if (shape.rank < rank && i == 0)
            midge_view_drop_axis(&rest, axis);
        MIDGE_TRY(
            midge_emit_copy(node, type, &shape, joins ? &piece : &rest, joins ? &rest : &piece));
        rest.offset += (uint32_t)stride * (uint32_t)(shape.rank < rank ? 1 : shape.dims[axis]);
    }
    return MIDGE_OK;
}
