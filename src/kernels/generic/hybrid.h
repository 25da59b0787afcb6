// The kernels that quantise the input of a hybrid operator.

#ifndef MIDGE_KERNELS_GENERIC_HYBRID_H
#define MIDGE_KERNELS_GENERIC_HYBRID_H

#include "kernels/generic/rounding.h"

// The bits of the greatest magnitude on each side of 0. As integers, the bits of positive floats
// are in order, and infinity and NaN come last. Those of negative floats are negative.
typedef struct {
    i32s below;
    i32s above;
} extremes;

INLINE extremes extend(extremes seen, i32s bits) {
    return (extremes){i32_max(seen.below, i32_xor(bits, i32_splat(INT32_MIN))),
                      i32_max(seen.above, bits)};
}

INLINE midge_range range_of(const float *values, size_t total) {
    extremes seen = {i32_splat(0), i32_splat(0)};
    FOR_PIECES(total, LANES, seen = extend(seen, f32_bits(load_floats(values + first, count))));
    if (i32_any_negative(i32_sub(f32_bits(f32_splat(FLT_MAX)), i32_max(seen.below, seen.above))))
        return (midge_range){NAN, NAN};
    return (midge_range){-f32_greatest(f32_from_bits(seen.below)),
                         f32_greatest(f32_from_bits(seen.above))};
}

static midge_range find_range(const float *values, size_t count) {
    return range_of(values, count);
}

// With `is_ordinary`, every product is known to be small, so it needs no clamp before it is
// rounded.
INLINE void quantize_piece(bool is_ordinary, const float *input, size_t count,
                           midge_row_scaling scaling, uint8_t *output) {
    const f32s zero_point = f32_splat((float)midge_q8_signed_zero_point(scaling.format));
    i32s values[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const quarter part = quarter_of(count, i);
        const f32s x = load_floats(input + part.first, part.count);
        const f32s steps = f32_add(zero_point, f32_multiply(x, f32_splat(scaling.factor)));
        values[i] =
            is_ordinary
                ? i32_truncate(f32_add(steps, f32_times_sign(f32_splat(NEARLY_HALF), steps)))
                : round_to_integer(steps);
    }
    scaling.format.zero_point = -INT8_MIN;
    store_bytes(output, narrow(values, scaling.format), count);
}

static NOT_INLINE void quantize_row(const float *input, size_t length, midge_row_scaling scaling,
                                    uint8_t *output) {
    FOR_PIECES(length, VECTOR_BYTES,
               quantize_piece(false, input + first, count, scaling, output + first));
}

// Finds all the ranges, then all the scales, and then quantises. In separate loops, the slow
// divisions of different rows can overlap.
INLINE void quantize_some_rows(const midge_row_quantization *job, size_t first_row, size_t rows) {
    const size_t length = job->length;
    const float *input = job->input + first_row * length;
    float mins[LANES] = {0}, maxes[LANES] = {0}, factors[LANES], scales[LANES];
    int32_t zero_points[LANES];
    for (size_t row = 0; row < rows; row++) {
        const midge_range range = range_of(input + row * length, length);
        mins[row] = range.min;
        maxes[row] = range.max;
    }
    for (size_t row = 0; row < rows; row++) {
        const midge_row_format format = midge_row_format_for((midge_range){mins[row], maxes[row]},
                                                             job->is_asymmetric, &factors[row]);
        scales[row] = format.scale;
        zero_points[row] = format.zero_point;
    }
    for (size_t row = 0; row < rows; row++, input += length) {
        const midge_row_scaling scaling = midge_set_row_format(
            job, first_row + row, (midge_row_format){scales[row], zero_points[row]}, factors[row]);
        uint8_t *output = job->output + (first_row + row) * length;
        // The factor is 0 for a row with infinity or NaN, and infinite for a row of tiny values.
        if (scaling.factor > 0.0f && scaling.factor <= FLT_MAX)
            FOR_PIECES(length, VECTOR_BYTES,
                       quantize_piece(true, input + first, count, scaling, output + first));
        else
            quantize_row(input, length, scaling, output);
    }
}

static void quantize_rows(const midge_row_quantization *shared_job) {
    // Copy the job. A byte store could alias the original, so the compiler would keep reloading it.
    const midge_row_quantization job = *shared_job;
    for (size_t row = 0; row < job.rows; row += LANES)
        quantize_some_rows(&job, row, MIDGE_MIN(job.rows - row, LANES));
}

#endif
