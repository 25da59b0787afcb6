// The kernels that quantise the input of a hybrid operator.

#ifndef MIDGE_KERNELS_GENERIC_HYBRID_H
#define MIDGE_KERNELS_GENERIC_HYBRID_H

#include "kernels/generic/rounding.h"

typedef struct {
    f32s below;
    f32s above;
    i32s finite; // A lane turns negative once it has seen infinity or NaN.
} extremes;

INLINE extremes extend(extremes seen, f32s x) {
    return (extremes){
        f32_max_number(f32_negate(x), seen.below), f32_max_number(x, seen.above),
        i32_min(seen.finite, i32_sub(f32_bits(f32_splat(FLT_MAX)), f32_bits(f32_abs(x))))};
}

INLINE midge_range range_of(const float *values, size_t total) {
    extremes seen = {f32_splat(0.0f), f32_splat(0.0f), i32_splat(0)};
    FOR_PIECES(total, LANES, seen = extend(seen, load_floats(values + first, count)));
    if (i32_any_negative(seen.finite))
        return (midge_range){NAN, NAN};
    return (midge_range){-f32_greatest(seen.below), f32_greatest(seen.above)};
}

static midge_range find_range(const float *values, size_t count) {
    return range_of(values, count);
}

INLINE void quantize_piece(const float *input, size_t count, midge_row_scaling scaling,
                           uint8_t *output) {
    const f32s zero_point = f32_splat((float)midge_q8_signed_zero_point(scaling.format));
    i32s values[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const quarter part = quarter_of(count, i);
        const f32s x = load_floats(input + part.first, part.count);
        values[i] =
            round_to_integer(f32_add(zero_point, f32_multiply(x, f32_splat(scaling.factor))));
    }
    scaling.format.zero_point = -INT8_MIN;
    store_bytes(output, narrow(values, scaling.format), count);
}

INLINE void quantize_row(const float *input, size_t length, midge_row_scaling scaling,
                         uint8_t *output) {
    FOR_PIECES(length, VECTOR_BYTES, quantize_piece(input + first, count, scaling, output + first));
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
        quantize_row(input, length, scaling, job->output + (first_row + row) * length);
    }
}

static void quantize_rows(const midge_row_quantization *shared_job) {
    // Copy the job. A byte store could alias the original, so the compiler would keep reloading it.
    const midge_row_quantization job = *shared_job;
    for (size_t row = 0; row < job.rows; row += LANES)
        quantize_some_rows(&job, row, MIDGE_MIN(job.rows - row, LANES));
}

#endif
