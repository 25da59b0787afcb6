#include "ops/movement/view.h"

#include "steps/copy.h"

midge_view midge_view_of(midge_node *node, const midge_tensor *tensor) {
    midge_view view = {.start = midge_operand_of(node, tensor)};
    midge_shape_strides(&tensor->shape, (int32_t)midge_type_size(tensor->type), view.strides);
    return view;
}

midge_view midge_view_skip(midge_view view, int32_t axis, int32_t count) {
    view.start.offset += (uint32_t)count * (uint32_t)view.strides[axis];
    return view;
}

midge_status midge_emit_copy(midge_node *node, midge_type type, const midge_shape *box,
                             const midge_view *from, const midge_view *to) {
    if (midge_shape_count(box) == 0)
        return MIDGE_OK;

    // Inner axes that are contiguous on both sides become one run of bytes.
    int32_t run = (int32_t)midge_type_size(type);
    int32_t axis = box->rank - 1;
    for (; axis >= 0; run *= box->dims[axis--]) {
        if (box->dims[axis] > 1 && (from->strides[axis] != run || to->strides[axis] != run))
            break;
    }
    midge_copy_params params = {(uint32_t)run, MIDGE_LOOP_ONCE};
    for (; axis >= 0; axis--)
        midge_loop_wrap(&params.loop,
                        (midge_axis){box->dims[axis], {from->strides[axis], to->strides[axis]}});

    const midge_operand operands[] = {from->start, to->start};
    return midge_emit(node, &midge_step_copy, &params,
                      sizeof params - midge_loop_unused_bytes(&params.loop), operands);
}
