#include "ops/movement/spread.h"

#include "ops/movement/view.h"

midge_shape midge_spread_shape(const midge_spread *spread, const midge_shape *input) {
    midge_shape shape = *input;
    for (int32_t axis = 0; axis < shape.rank; axis++) {
        const int64_t count = input->dims[axis];
        const int64_t extent = count + MIDGE_MAX(count - 1, 0) * spread->gaps[axis] +
                               spread->before[axis] + spread->after[axis];
        shape.dims[axis] = midge_saturate(MIDGE_MAX(extent, 0));
    }
    return shape;
}

// How many of the multiples of `pitch`, from 0, are below `limit`.
static int64_t multiples_below(int64_t limit, int64_t pitch) {
    return limit > 0 ? (limit - 1) / pitch + 1 : 0;
}

midge_status midge_emit_spread(midge_node *node, const midge_spread *spread, midge_operand padding,
                               midge_operand array) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_shape shape = midge_spread_shape(spread, &input.shape);
    midge_view from = midge_view_of(node, &input);
    midge_view to = midge_view_at(array, input.type, &shape);
    MIDGE_TRY(midge_emit_copy(node, input.type, &shape, &(midge_view){.start = padding}, &to));

    midge_shape kept = input.shape;
    for (int32_t axis = 0; axis < shape.rank; axis++) {
        const int64_t pitch = (int64_t)spread->gaps[axis] + 1, before = spread->before[axis];
        const int64_t first = multiples_below(-before, pitch);
        const int64_t end =
            MIDGE_MIN(multiples_below(shape.dims[axis] - before, pitch), kept.dims[axis]);
        if (end <= first)
            return MIDGE_OK;
        kept.dims[axis] = (int32_t)(end - first);
        midge_view_advance(&from, axis, (int32_t)first);
        midge_view_advance(&to, axis, (int32_t)(before + first * pitch));
        if (kept.dims[axis] > 1) // With one element, the product could overflow 32 bits.
            to.strides[axis] *= (int32_t)pitch;
    }
    return midge_emit_copy(node, input.type, &kept, &from, &to);
}
