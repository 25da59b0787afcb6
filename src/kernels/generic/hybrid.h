// The kernels that quantise the input of a hybrid operator.

#ifndef MIDGE_KERNELS_GENERIC_HYBRID_H
#define MIDGE_KERNELS_GENERIC_HYBRID_H

#include "kernels/generic/byte_maps.h"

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
        const midge_map_numbers numbers = midge_set_row_format(
            job, first_row + row, (midge_row_format){scales[row], zero_points[row]}, factors[row]);
        uint8_t *output = job->output + (first_row + row) * length;
        FOR_PIECES(length, VECTOR_BYTES,
                   quantize_some(true, (const uint8_t *)(input + first), output + first, count,
                                 numbers.conversion.scale, numbers.conversion.format));
    }
}

static void quantize_rows(const midge_row_quantization *shared_job) {
    // Copy the job. A byte store could alias the original, so the compiler would keep reloading it.
    const midge_row_quantization job = *shared_job;
    for (size_t row = 0; row < job.rows; row += LANES)
        quantize_some_rows(&job, row, MIDGE_MIN(job.rows - row, LANES));
}

#endif
