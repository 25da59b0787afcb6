// The kernel for layer norm and RMS norm.

#ifndef MIDGE_KERNELS_GENERIC_NORMS_H
#define MIDGE_KERNELS_GENERIC_NORMS_H

#include "kernels/generic/rows.h"

INLINE f32s add_square(f32s sum, const float *values, size_t count, f32s mean) {
    const f32s d = first_lanes(f32_sub(load_floats(values, count), mean), count, f32_splat(0.0f));
    return f32_multiply_add(sum, d, d);
}

// Sums (x - mean)^2. Subtracting before squaring keeps the precision when the mean is large.
INLINE float sum_squares_about(const float *row, size_t length, f32s mean) {
    f32s sums[4] = {f32_splat(0.0f), f32_splat(0.0f), f32_splat(0.0f), f32_splat(0.0f)};
    size_t done = 0;
    for (; done + (size_t)4 * LANES <= length; done += (size_t)4 * LANES) {
        UNROLLED
        for (size_t i = 0; i < 4; i++)
            sums[i] = add_square(sums[i], row + done + i * LANES, LANES, mean);
    }
    FOR_PIECES(length - done, LANES,
               sums[0] = add_square(sums[0], row + done + first, count, mean));
    return f32_total(f32_add(f32_add(sums[0], sums[1]), f32_add(sums[2], sums[3])));
}

INLINE void scale_piece(const midge_norm_rows *job, size_t start, size_t column, size_t count,
                        f32s mean, f32s scale) {
    const size_t at = start + column;
    f32s y = f32_multiply(f32_sub(load_floats(job->input + at, count), mean), scale);
    if (job->plain)
        store_floats(job->plain + at, y, count);
    if (job->gain)
        y = f32_multiply(y, load_floats(job->gain + column, count));
    if (job->bias)
        y = f32_add(y, load_floats(job->bias + column, count));
    store_floats(job->output + at, y, count);
}

// Each of the three passes over a row waits for the result of the one before. So a few rows go
// through each pass together, and the processor can overlap them.
static void normalize(const midge_norm_rows *shared_job) {
    enum { ROWS_TOGETHER = 4 };
    const midge_norm_rows job = *shared_job;
    const float depth = (float)job.depth;
    for (size_t row = 0; row < job.rows; row += ROWS_TOGETHER) {
        const size_t rows = MIDGE_MIN(job.rows - row, ROWS_TOGETHER);
        const float *input = job.input + row * job.depth;
        float means[ROWS_TOGETHER] = {0.0f}, scales[ROWS_TOGETHER];
        if (job.is_centered)
            sum_rows(input, rows, job.depth, depth, means);
        for (size_t i = 0; i < rows; i++) {
            const float squares =
                sum_squares_about(input + i * job.depth, job.depth, f32_splat(means[i]));
            scales[i] = 1.0f / sqrtf(squares / depth + job.epsilon);
        }
        for (size_t i = 0; i < rows; i++) {
            const f32s mean = f32_splat(means[i]), scale = f32_splat(scales[i]);
            FOR_PIECES(job.depth, LANES,
                       scale_piece(&job, (row + i) * job.depth, first, count, mean, scale));
        }
    }
}

#endif
