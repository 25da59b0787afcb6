// The element-wise kernels that copy, cast, quantise and dequantise.

#ifndef MIDGE_KERNELS_GENERIC_CONVERSION_MAPS_H
#define MIDGE_KERNELS_GENERIC_CONVERSION_MAPS_H

#include "kernels/generic/halves.h"
#include "kernels/generic/map_loop.h"
#include "kernels/generic/rounding.h"

// Stores whole vectors wherever they fit in the output. The next row overwrites the excess.
INLINE void spread_rows(const midge_map_job job, size_t size, bool is_single) {
    const size_t row_bytes = job.columns * size, total = job.rows * row_bytes;
    for (size_t row = 0; row < job.rows; row++) {
        const uint8_t *from = job.inputs[0].start + row * job.inputs[0].row_stride;
        for (size_t i = 0; i < row_bytes; i += VECTOR_BYTES) {
            const size_t at = row * row_bytes + i;
            const i32s value = is_single
                                   ? splat_element(from, size)
                                   : load_bytes(from + i, MIDGE_MIN(row_bytes - i, VECTOR_BYTES));
            store_bytes(job.output + at, value, MIDGE_MIN(total - at, VECTOR_BYTES));
        }
    }
}

static void map_spread(const midge_map_job *job) {
    const size_t size = job->numbers->element_bytes;
    if (!job->inputs[0].is_single)
        spread_rows(*job, size, false);
    else if (size == 1) // A constant size takes splat_element's tests out of the loop.
        spread_rows(*job, 1, true);
    else if (size == 4)
        spread_rows(*job, 4, true);
    else
        spread_rows(*job, size, true);
}

// Casts -------------------------------------------------------------------------------------------

#define WIDENING_MAP(name, type)                                                                   \
    PLAIN_UNARY_MAP(name, type, int32_t, x - numbers->integers.zero_point)
#define NARROWING_MAP(name, type)                                                                  \
    PLAIN_UNARY_MAP(name, int32_t, type,                                                           \
                    midge_clamp(x, numbers->integers.min, numbers->integers.max) +                 \
                        numbers->integers.zero_point)

WIDENING_MAP(map_widen_i8, int8_t)
WIDENING_MAP(map_widen_u8, uint8_t)
WIDENING_MAP(map_widen_i16, int16_t)
WIDENING_MAP(map_widen_u16, uint16_t)
NARROWING_MAP(map_narrow_8, uint8_t)
NARROWING_MAP(map_narrow_16, uint16_t)
NARROWING_MAP(map_narrow_32, int32_t)

INLINE f32s truncate_within(f32s x, midge_integer_format bounds) {
    const f32s most = f32_splat(0x1.fffffep30f); // The greatest float that fits int32.
    const i32s whole = i32_truncate(f32_min(most, f32_max_number(x, f32_splat((float)bounds.min))));
    return f32_where_less(x, f32_splat((float)bounds.max), f32_from_bits(whole),
                          f32_from_bits(i32_splat(bounds.max)));
}

INLINE int64_t truncate_to_64_bits(float x) {
    if (fabsf(x) < 0x1p63f)
        return (int64_t)x;
    return x < 0.0f ? INT64_MIN : INT64_MAX;
}

PLAIN_UNARY_MAP(map_bool_to_i32, uint8_t, int32_t, x != 0)
PLAIN_UNARY_MAP(map_i32_to_bool, int32_t, uint8_t, x != 0)
PLAIN_UNARY_MAP(map_i32_to_i64, int32_t, int64_t, x)
PLAIN_UNARY_MAP(map_i32_to_f32, int32_t, float, x)
PLAIN_UNARY_MAP(map_i64_to_bool, int64_t, uint8_t, x != 0)
PLAIN_UNARY_MAP(map_i64_to_i32, uint64_t, uint32_t, x)
PLAIN_UNARY_MAP(map_i64_to_f32, int64_t, float, x)
PLAIN_UNARY_MAP(map_f32_to_bool, float, uint8_t, x != 0.0f)
VECTOR_MAP(map_f32_to_i32, 1, f32s, load_floats, store_floats,
           truncate_within(x, numbers->integers))
PLAIN_UNARY_MAP(map_f32_to_i64, float, int64_t, truncate_to_64_bits(x))
PLAIN_UNARY_MAP(map_imag, uint64_t, uint32_t, x >> 32)

#define HALF_MAPS(type)                                                                            \
    static void map_from_##type(const midge_map_job *job) {                                        \
        FOR_MAP_PIECES(job, LANES, 2, 0, 0, 4,                                                     \
                       store_floats(output, f32_from_##type(load_part(a, 2 * count)), count));     \
    }                                                                                              \
    static void map_to_##type(const midge_map_job *job) {                                          \
        FOR_MAP_PIECES(job, LANES, 4, 0, 0, 2,                                                     \
                       store_part(output, f32_to_##type(load_floats(a, count)), 2 * count));       \
    }

HALF_MAPS(float16)
HALF_MAPS(bfloat16)
PLAIN_UNARY_MAP(map_from_float64, double, float, x)
PLAIN_UNARY_MAP(map_to_float64, float, double, x)

// Quantised values --------------------------------------------------------------------------------

INLINE i32s quantized(f32s x, float scale) {
    return round_to_integer(f32_divide(x, f32_splat(scale)));
}

INLINE void quantize_some(const uint8_t *floats, uint8_t *output, size_t count, float scale,
                          midge_q8 format) {
    i32s values[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const quarter part = quarter_of(count, i);
        values[i] = quantized(load_floats(floats + part.first * sizeof(float), part.count), scale);
    }
    store_bytes(output, narrow(values, format), count);
}

static void map_quantize(const midge_map_job *job) {
    const float scale = job->numbers->conversion.scale;
    const midge_q8 format = job->numbers->conversion.format;
    FOR_MAP_PIECES(job, VECTOR_BYTES, 4, 0, 0, 1, quantize_some(a, output, count, scale, format));
}

static void map_dequantize(const midge_map_job *job) {
    const f32s scale = f32_splat(job->numbers->conversion.scale);
    const midge_q8 format = job->numbers->conversion.format;
    FOR_MAP_PIECES(
        job, LANES, 1, 0, 0, 4,
        store_floats(output,
                     f32_multiply(scale, f32_from_i32(load_q8(a, (quarter){0, count}, format))),
                     count));
}

VECTOR_MAP(map_quantize_i32, 1, i32s, load_words, store_words,
           quantized(f32_from_bits(x), numbers->scaling.scale))
PLAIN_UNARY_MAP(map_dequantize_i16, int16_t, float,
                numbers->scaling.scale *(float)(x - numbers->scaling.zero_point))

#endif
