#include "steps/loop.h"

void midge_loop_wrap(midge_loop *loop, midge_axis axis) {
    midge_axis *outermost = &loop->axes[loop->rank - 1];
    if (axis.extent == 1)
        return;
    if (outermost->extent == 1) {
        *outermost = axis;
        return;
    }
    bool continues = true;
    for (int i = 0; i < MIDGE_LOOP_ARRAYS; i++)
        continues &= axis.strides[i] == (int64_t)outermost->extent * outermost->strides[i];
    if (continues)
        outermost->extent *= axis.extent;
    else
        loop->axes[loop->rank++] = axis;
}

midge_cursor midge_cursor_start(const midge_loop *loop) {
    midge_cursor cursor = {.loop = loop};
    for (int32_t i = 0; i < loop->rank; i++)
        cursor.done |= loop->axes[i].extent == 0;
    return cursor;
}

midge_cursor midge_cursor_at(const midge_loop *loop, size_t row) {
    midge_cursor cursor = {.loop = loop};
    for (int32_t i = 1; row && i < loop->rank; i++) {
        const midge_axis *axis = &loop->axes[i];
        cursor.indices[i] = (int32_t)(row % (size_t)axis->extent);
        row /= (size_t)axis->extent;
        for (int array = 0; array < MIDGE_LOOP_ARRAYS; array++)
            cursor.offsets[array] += (ptrdiff_t)cursor.indices[i] * axis->strides[array];
    }
    return cursor;
}

void midge_cursor_next(midge_cursor *cursor) {
    for (int32_t i = 1; i < cursor->loop->rank; i++) {
        const midge_axis *axis = &cursor->loop->axes[i];
        const bool wraps = cursor->indices[i] + 1 == axis->extent;
        const int32_t move = wraps ? -cursor->indices[i] : 1;
        cursor->indices[i] += move;
        for (int array = 0; array < MIDGE_LOOP_ARRAYS; array++)
            cursor->offsets[array] += (ptrdiff_t)move * axis->strides[array];
        if (!wraps)
            return;
    }
    cursor->done = true;
}
