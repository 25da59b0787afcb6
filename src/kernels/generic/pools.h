// The pooling kernels, which reduce a window of input pixels (taps) to each output.

#ifndef MIDGE_KERNELS_GENERIC_POOLS_H
#define MIDGE_KERNELS_GENERIC_POOLS_H

#include "kernels/generic/functions.h"
#include "kernels/generic/tails.h"
#include "kernels/pools.h"

// The totals for one vector of input. The int16 functions keep its even elements in the first and
// its odd ones in the second. The 8-bit average keeps a quarter of it in each.
typedef struct {
    i32s totals[4];
} pooled;

INLINE pooled start_pooling(midge_pool_function function, const midge_pool *job) {
    i32s start = i32_splat(0);
    if (function == MIDGE_POOL_MAX_F32)
        start = f32_bits(f32_splat(-INFINITY));
    else if (function == MIDGE_POOL_MAX_Q16)
        start = i32_splat(INT32_MIN);
    else if (function == MIDGE_POOL_MAX_Q8)
        start = splat_byte(job->q8.min);
    else if (function == MIDGE_POOL_AVERAGE_Q8)
        start = i32_splat(-(int32_t)(job->rows * job->columns) * job->q8.zero_point);
    return (pooled){{start, start, start, start}};
}

INLINE void add_tap(midge_pool_function function, const midge_pool *job, const uint8_t *tap,
                    size_t bytes, i32s *totals) {
    if (function == MIDGE_POOL_AVERAGE_Q8) {
        UNROLLED
        for (size_t i = 0; i < 4; i++) {
            const quarter part = quarter_of(bytes, i);
            const bool has_room = bytes == VECTOR_BYTES || job->end - tap >= VECTOR_BYTES;
            if (part.count)
                totals[i] = i32_add(
                    totals[i], load_unsigned(tap, has_room ? (quarter){part.first, LANES} : part,
                                             job->q8.flip));
        }
        return;
    }
    const i32s next =
        bytes == VECTOR_BYTES ? i32_load(tap) : load_before(job->end, tap, VECTOR_BYTES, bytes);
    const i32s half = i32_splat(16), even = i32_shift_left(next, half);
    const f32s value = f32_from_bits(next), total = f32_from_bits(totals[0]);
    if (function == MIDGE_POOL_AVERAGE_F32) {
        totals[0] = f32_bits(f32_add(total, value));
    } else if (function == MIDGE_POOL_L2_F32) {
        totals[0] = f32_bits(f32_add(total, f32_multiply(value, value)));
    } else if (function == MIDGE_POOL_MAX_F32) {
        totals[0] = f32_bits(f32_maximum(value, total));
    } else if (function == MIDGE_POOL_AVERAGE_Q16) {
        totals[0] = i32_add(totals[0], i32_shift_right(even, half));
        totals[1] = i32_add(totals[1], i32_shift_right(next, half));
    } else if (function == MIDGE_POOL_MAX_Q16) { // It compares the high halves of the lanes.
        totals[0] = i32_max(totals[0], even);
        totals[1] = i32_max(totals[1], next);
    } else {
        totals[0] = bytes_max(totals[0], i32_xor(next, splat_byte(job->q8.flip)));
    }
}

// Divides, rounding ties away from zero. With few enough taps, float division never rounds a
// fractional quotient to an integer.
INLINE i32s divide_rounding(i32s sum, int32_t taps) {
    const f32s nudge = f32_times_sign(f32_from_i32(i32_splat(taps / 2)), f32_from_i32(sum));
    return i32_truncate(f32_divide(f32_add(f32_from_i32(sum), nudge), f32_splat((float)taps)));
}

INLINE i32s finish_pooling(midge_pool_function function, const midge_pool *job, i32s *totals) {
    const int32_t taps = (int32_t)(job->rows * job->columns);
    if (function <= MIDGE_POOL_MAX_F32) {
        f32s result = f32_from_bits(totals[0]);
        if (function != MIDGE_POOL_MAX_F32)
            result = f32_divide(result, f32_splat((float)taps));
        return f32_bits(
            f32_clamp(function == MIDGE_POOL_L2_F32 ? f32_sqrt(result) : result, job->range));
    }
    if (function == MIDGE_POOL_MAX_Q8)
        return i32_xor(bytes_min(totals[0], splat_byte(job->q8.max)), splat_byte(job->q8.flip));
    if (function == MIDGE_POOL_AVERAGE_Q8) {
        UNROLLED
        for (size_t i = 0; i < 4; i++)
            totals[i] = divide_rounding(totals[i], taps);
        return narrow(totals, job->q8);
    }
    UNROLLED
    for (size_t i = 0; i < 2; i++) {
        const i32s result = function == MIDGE_POOL_MAX_Q16
                                ? i32_shift_right(totals[i], i32_splat(16))
                                : divide_rounding(totals[i], taps);
        totals[i] = i32_min(i32_max(result, i32_splat(job->q16.min)), i32_splat(job->q16.max));
    }
    return i32_xor(i32_and(totals[0], i32_splat(UINT16_MAX)),
                   i32_shift_left(totals[1], i32_splat(16)));
}

// Pools several whole vectors of channels, or the first `bytes` of a single one.
INLINE void pool_vectors(midge_pool_function function, const midge_pool *job, const uint8_t *input,
                         uint8_t *output, size_t vectors, size_t bytes) {
    pooled state[4];
    UNROLLED
    for (size_t i = 0; i < vectors; i++)
        state[i] = start_pooling(function, job);
    for (size_t y = 0; y < job->rows; y++) {
        NOT_UNROLLED
        for (size_t x = 0; x < job->columns; x++) {
            const uint8_t *tap = input + y * job->row_stride + x * job->column_stride;
            UNROLLED
            for (size_t i = 0; i < vectors; i++)
                add_tap(function, job, tap + i * VECTOR_BYTES, bytes, state[i].totals);
        }
    }
    UNROLLED
    for (size_t i = 0; i < vectors; i++)
        store_bytes(output + i * VECTOR_BYTES, finish_pooling(function, job, state[i].totals),
                    bytes);
}

INLINE void pool(midge_pool_function function, const midge_pool job) {
    const size_t together = function == MIDGE_POOL_AVERAGE_Q8 ? 1 : 4, bytes = job.pixel_bytes;
    for (size_t pixel = 0; pixel < job.pixels; pixel++) {
        const uint8_t *input = job.input + pixel * job.pixel_stride;
        uint8_t *output = job.output + pixel * bytes;
        if (bytes < VECTOR_BYTES) {
            pool_vectors(function, &job, input, output, 1, bytes);
            continue;
        }
        size_t done = 0;
        for (; together > 1 && done + together * VECTOR_BYTES <= bytes;
             done += together * VECTOR_BYTES)
            pool_vectors(function, &job, input + done, output + done, together, VECTOR_BYTES);
        for (; done < bytes; done += VECTOR_BYTES) { // The last vector overlaps the one before.
            const size_t first = MIDGE_MIN(done, bytes - VECTOR_BYTES);
            pool_vectors(function, &job, input + first, output + first, 1, VECTOR_BYTES);
        }
    }
}

static void pool_average_f32(const midge_pool *job) {
    pool(MIDGE_POOL_AVERAGE_F32, *job);
}

static void pool_l2_f32(const midge_pool *job) {
    pool(MIDGE_POOL_L2_F32, *job);
}

static void pool_max_f32(const midge_pool *job) {
    pool(MIDGE_POOL_MAX_F32, *job);
}

static void pool_average_q16(const midge_pool *job) {
    pool(MIDGE_POOL_AVERAGE_Q16, *job);
}

static void pool_max_q16(const midge_pool *job) {
    pool(MIDGE_POOL_MAX_Q16, *job);
}

static void pool_average_q8(const midge_pool *job) {
    pool(MIDGE_POOL_AVERAGE_Q8, *job);
}

static void pool_max_q8(const midge_pool *job) {
    pool(MIDGE_POOL_MAX_Q8, *job);
}

#endif
