// The pooling kernels, which reduce a window of input pixels (taps) to each output.

#ifndef MIDGE_KERNELS_GENERIC_POOLS_H
#define MIDGE_KERNELS_GENERIC_POOLS_H

#include "kernels/generic/functions.h"

// Runs `statement` with `tap` at each tap of the grid that starts at `corner`.
#define FOR_TAPS(job, corner, statement)                                                           \
    for (size_t y = 0; y < (job)->rows; y++) {                                                     \
        for (size_t x = 0; x < (job)->columns; x++) {                                              \
            const uint8_t *tap = (corner) + y * (job)->row_stride + x * (job)->column_stride;      \
            statement;                                                                             \
        }                                                                                          \
    }

INLINE void fold_floats(bool is_max, const uint8_t *tap, size_t vectors, size_t lanes,
                        f32s *totals) {
    UNROLLED
    for (size_t i = 0; i < vectors; i++) {
        const f32s value = load_floats(tap + i * VECTOR_BYTES, lanes);
        totals[i] = is_max ? f32_maximum(value, totals[i]) : f32_add(totals[i], value);
    }
}

// Pools four whole vectors of channels, or a single vector with only `lanes` in use.
INLINE void pool_floats(bool is_max, const midge_pool *job, const uint8_t *input, uint8_t *output,
                        size_t vectors, size_t lanes) {
    f32s totals[4];
    UNROLLED
    for (size_t i = 0; i < vectors; i++)
        totals[i] = f32_splat(is_max ? -INFINITY : 0.0f);
    FOR_TAPS(job, input, fold_floats(is_max, tap, vectors, lanes, totals))
    UNROLLED
    for (size_t i = 0; i < vectors; i++) {
        const f32s result = is_max ? totals[i] : f32_divide(totals[i], f32_splat(job->divisor));
        store_floats(output + i * VECTOR_BYTES, f32_clamp(result, job->range), lanes);
    }
}

INLINE void pool_f32(bool is_max, const midge_pool job) {
    const size_t whole = job.channels - job.channels % ((size_t)4 * LANES);
    for (size_t pixel = 0; pixel < job.pixels; pixel++) {
        const uint8_t *input = job.input + pixel * job.pixel_stride;
        uint8_t *output = job.output + pixel * job.channels * sizeof(float);
        for (size_t i = 0; i < whole; i += (size_t)4 * LANES)
            pool_floats(is_max, &job, input + i * sizeof(float), output + i * sizeof(float), 4,
                        LANES);
        FOR_PIECES(job.channels - whole, LANES,
                   pool_floats(is_max, &job, input + (whole + first) * sizeof(float),
                               output + (whole + first) * sizeof(float), 1, count));
    }
}

static void pool_sum_f32(const midge_pool *job) {
    pool_f32(false, *job);
}

static void pool_max_f32(const midge_pool *job) {
    pool_f32(true, *job);
}

INLINE i32s greatest_bytes(const midge_pool *job, const uint8_t *input, size_t count) {
    const midge_q8 format = job->output_format;
    i32s greatest = splat_byte(format.min);
    FOR_TAPS(job, input, greatest = bytes_max(greatest, load_flipped(tap, count, format.flip)))
    return i32_xor(bytes_min(greatest, splat_byte(format.max)), splat_byte(format.flip));
}

INLINE void add_bytes(const uint8_t *tap, size_t count, uint8_t flip, i32s sums[4]) {
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        if (i * LANES < count)
            sums[i] = i32_add(sums[i], load_unsigned(tap, quarter_of(count, i), flip));
    }
}

// Divides, rounding ties away from zero. Float division is exact enough: with at most
// MIDGE_MAX_POOL_TAPS taps, it never rounds a fractional quotient to an integer.
INLINE i32s divide_rounding(i32s sum, int32_t taps) {
    const f32s nudge = f32_times_sign(f32_from_i32(i32_splat(taps / 2)), f32_from_i32(sum));
    return i32_truncate(f32_divide(f32_add(f32_from_i32(sum), nudge), f32_splat((float)taps)));
}

// Sums the window and rescales the sum. If `rescaler` is NULL, it takes the average instead.
INLINE i32s summed_bytes(const midge_pool *job, const uint8_t *input, size_t count,
                         const uint8_t *rescaler) {
    const int32_t taps = (int32_t)(job->rows * job->columns);
    const i32s start = i32_splat(-taps * job->input_format.zero_point);
    i32s sums[4] = {start, start, start, start};
    FOR_TAPS(job, input, add_bytes(tap, count, job->input_format.flip, sums))
    UNROLLED
    for (size_t i = 0; i < 4; i++)
        sums[i] = rescaler ? rescale_by(sums[i], job->multiplier, rescaler)
                           : divide_rounding(sums[i], taps);
    return narrow(sums, job->output_format);
}

INLINE void pool_q8(bool is_max, const midge_pool job, const uint8_t *rescaler) {
    for (size_t pixel = 0; pixel < job.pixels; pixel++) {
        const uint8_t *input = job.input + pixel * job.pixel_stride;
        FOR_PIECES(job.channels, VECTOR_BYTES,
                   store_bytes(job.output + pixel * job.channels + first,
                               is_max ? greatest_bytes(&job, input + first, count)
                                      : summed_bytes(&job, input + first, count, rescaler),
                               count));
    }
}

static void pool_sum_q8(const midge_pool *job) {
    uint8_t rescaler[RESCALER_BYTES];
    splat_rescaler(job->multiplier, rescaler);
    pool_q8(false, *job, rescaler);
}

static void pool_average_q8(const midge_pool *job) {
    pool_q8(false, *job, NULL);
}

static void pool_max_q8(const midge_pool *job) {
    pool_q8(true, *job, NULL);
}

#endif
