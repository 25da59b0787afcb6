// The geometry of a window that slides over NHWC images. A "tap" is one position in the window.

#ifndef MIDGE_STEPS_NN_WINDOW_H
#define MIDGE_STEPS_NN_WINDOW_H

#include "base/common.h"

typedef struct midge_window_axis {
    int32_t input; // `input` and `output` are sizes along this axis.
    int32_t output;
    int32_t taps;
    int32_t stride;
    int32_t dilation;
    int32_t padding; // The padding before the first input.
} midge_window_axis;

// The size of the window with its dilation. For example, 3 taps with a dilation of 2 span 5.
static inline int64_t midge_window_span(const midge_window_axis *axis) {
    return (int64_t)(axis->taps - 1) * axis->dilation + 1;
}

// Whether each output reads the input at its own position, and no other.
static inline bool midge_is_one_to_one(const midge_window_axis *axis) {
    return axis->taps == 1 && axis->output == axis->input && !axis->padding &&
           (axis->stride == 1 || axis->input == 1);
}

typedef struct midge_window {
    int32_t batches;
    midge_window_axis y;
    midge_window_axis x;
} midge_window;

// The taps of one output that fall on the input rather than on padding.
typedef struct midge_taps {
    int32_t first;
    int32_t end;    // At least `first`.
    int32_t origin; // Tap t reads input origin + t * dilation.
} midge_taps;

static inline midge_taps midge_window_taps(const midge_window_axis *axis, int32_t output) {
    const int32_t origin = output * axis->stride - axis->padding;
    const size_t before = (size_t)MIDGE_MAX(-origin, 0);
    const size_t until_end = (size_t)((int64_t)axis->input - origin);
    const size_t dilation = (size_t)axis->dilation;
    // Division is slow, and few windows are dilated.
    const size_t first = dilation == 1 ? before : midge_divide_up(before, dilation);
    const size_t end = dilation == 1 ? until_end : midge_divide_up(until_end, dilation);
    return (midge_taps){(int32_t)first, (int32_t)MIDGE_MIN(end, (size_t)axis->taps), origin};
}

// The part of the input under the window, for one output pixel.
typedef struct midge_patch {
    midge_taps y;
    midge_taps x;
    size_t batch;
} midge_patch;

// The number of output pixels in all batches together.
static inline uint32_t midge_window_pixels(const midge_window *window) {
    return (uint32_t)(window->batches * window->y.output * window->x.output);
}

static inline midge_patch midge_window_patch(const midge_window *window, uint32_t pixel) {
    const uint32_t width = (uint32_t)window->x.output;
    const uint32_t height = (uint32_t)window->y.output;
    return (midge_patch){
        .y = midge_window_taps(&window->y, (int32_t)(pixel / width % height)),
        .x = midge_window_taps(&window->x, (int32_t)(pixel % width)),
        .batch = pixel / width / height,
    };
}

// The input pixel under a tap of the patch, numbered through all batches.
static inline size_t midge_patch_pixel(const midge_window *window, const midge_patch *patch,
                                       int32_t tap_y, int32_t tap_x) {
    const int32_t y = patch->y.origin + tap_y * window->y.dilation;
    const int32_t x = patch->x.origin + tap_x * window->x.dilation;
    return (patch->batch * (size_t)window->y.input + (size_t)y) * (size_t)window->x.input +
           (size_t)x;
}

#endif
