// The table of kernels/windows.h, and its kernel for staging. q8.h includes this.

#ifndef MIDGE_KERNELS_GENERIC_WINDOWS_H
#define MIDGE_KERNELS_GENERIC_WINDOWS_H

#include "kernels/generic/depthwise_3x3.h"

#if DOT_DEPTH == 2
#include "kernels/generic/winograd_q8.h"
#define WINOGRAD (&winograd_kernels)
#else
#define WINOGRAD NULL
#endif

// Stages `total` elements of each row, from element `start` on.
INLINE void stage_columns(const midge_staging *job, size_t start, size_t total) {
    const uint8_t flip = job->flip;
    const i32s fill = DOT_DEPTH == 4 ? splat_byte(flip) : widen_to_16(splat_byte(flip));
    const size_t rows = job->rows, from_stride = job->from_stride, to_stride = job->to_stride;
    const uint8_t *from = job->from;
    uint8_t *to = job->to + start * ELEMENT_BYTES;
    for (size_t row = 0; from && row < rows; row++)
        FOR_PIECES(total, STRIP,
                   stage_some(from + start + row * from_stride + first, count, flip,
                              to + row * to_stride + first * ELEMENT_BYTES));
    for (size_t row = 0; !from && row < rows; row++)
        FOR_PIECES(total * ELEMENT_BYTES, VECTOR_BYTES,
                   store_bytes(to + row * to_stride + first, fill, count));
}

// A row is often one pixel. The two calls keep the loop over such short rows simple.
static void stage_rows(const midge_staging *job) {
    const size_t rest = job->count % STRIP, whole = job->count / STRIP * STRIP;
    if (whole)
        stage_columns(job, 0, whole);
    if (rest)
        stage_columns(job, whole, rest);
}

static const midge_window_kernels window_kernels = {stage_rows, depthwise_3x3,
                                                    KERNEL_NAME("depthwise_3x3_q8"), WINOGRAD};

#endif
