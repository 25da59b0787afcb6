// The element-wise kernels that read or write 8-bit integers.

#ifndef MIDGE_KERNELS_GENERIC_BYTE_MAPS_H
#define MIDGE_KERNELS_GENERIC_BYTE_MAPS_H

#include "kernels/generic/functions.h"

// Two inputs --------------------------------------------------------------------------------------

typedef struct {
    midge_binary_q8 q;
    uint8_t a[RESCALER_BYTES];
    uint8_t b[RESCALER_BYTES];
    uint8_t output[RESCALER_BYTES];
} rescalers;

INLINE void splat_rescalers(const midge_binary_q8 *numbers, rescalers *by) {
    by->q = *numbers;
    splat_rescaler(numbers->a_multiplier, by->a);
    splat_rescaler(numbers->b_multiplier, by->b);
    splat_rescaler(numbers->output_multiplier, by->output);
}

// Rescales one input of ADD or SUB to the scale that both inputs share.
INLINE i32s add_operand(i32s value, midge_multiplier multiplier, const uint8_t *rescaler) {
    // The input with the larger scale has the multiplier 1/2.
    if (multiplier.exponent == 0 && multiplier.mantissa)
        return i32_shift_left(value, i32_splat(MIDGE_ADD_Q8_SHIFT - 1));
    return rescale(i32_shift_left(value, i32_splat(MIDGE_ADD_Q8_SHIFT)), rescaler,
                   MIDGE_RESCALE_SIGNED);
}

INLINE i32s combine(midge_map_function function, i32s a, i32s b, const rescalers *by) {
    const midge_binary_q8 *q = &by->q;
    if (function == MIDGE_MAP_PRELU_Q8)
        return i32_where_negative(a, rescale_by(i32_multiply(a, b), q->b_multiplier, by->b),
                                  rescale_by(a, q->a_multiplier, by->a));
    if (function == MIDGE_MAP_MUL_Q8)
        return rescale_by(i32_multiply(a, b), q->output_multiplier, by->output);
    a = add_operand(a, q->a_multiplier, by->a);
    b = add_operand(b, q->b_multiplier, by->b);
    return rescale_by(function == MIDGE_MAP_ADD_Q8 ? i32_add(a, b) : i32_sub(a, b),
                      q->output_multiplier, by->output);
}

INLINE void combine_some(midge_map_function function, const uint8_t *a, const uint8_t *b,
                         uint8_t *output, size_t count, const rescalers *by) {
    i32s values[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const quarter part = quarter_of(count, i);
        values[i] = combine(function, load_q8(a, part, by->q.a), load_q8(b, part, by->q.b), by);
    }
    store_bytes(output, narrow(values, by->q.output), count);
}

#define EXACT_MAP(name, function)                                                                  \
    static NOT_INLINE void name(const uint8_t *a, const uint8_t *b, uint8_t *output, size_t total, \
                                const midge_map_numbers *numbers) {                                \
        rescalers by;                                                                              \
        splat_rescalers(&numbers->q8.exact, &by);                                                  \
        FOR_PIECES(total, VECTOR_BYTES,                                                            \
                   combine_some(function, a + first, b + first, output + first, count, &by));      \
    }

EXACT_MAP(add_exactly, MIDGE_MAP_ADD_Q8)
EXACT_MAP(sub_exactly, MIDGE_MAP_SUB_Q8)
EXACT_MAP(map_mul_q8, MIDGE_MAP_MUL_Q8)
EXACT_MAP(map_prelu_q8, MIDGE_MAP_PRELU_Q8)

// The fast path. It stops before a partial vector, or a vector with a result that may be inexact,
// and returns how many elements it has written.
INLINE size_t sum_quickly(const uint8_t *a, const uint8_t *b, uint8_t *output, size_t total,
                          const midge_map_numbers *numbers) {
    const midge_binary_q8 q = numbers->q8.exact;
    const midge_quick_sum quick = numbers->q8.quick;
    const i32s fraction = i32_splat((1 << quick.shift) - 1);
    size_t done = 0;
    for (; done + VECTOR_BYTES <= total; done += VECTOR_BYTES) {
        i32s values[4], least = fraction;
        UNROLLED
        for (size_t i = 0; i < 4; i++) {
            const quarter part = {done + i * LANES, LANES};
            const i32s x =
                i32_multiply(load_unsigned(a, part, q.a.flip), i32_splat(quick.a_factor));
            const i32s y =
                i32_multiply(load_unsigned(b, part, q.b.flip), i32_splat(quick.b_factor));
            const i32s sum = i32_add(i32_add(x, i32_splat(quick.bias)), y);
            least = i32_min(least, i32_and(sum, fraction));
            values[i] = i32_shift_right(sum, i32_splat(quick.shift));
        }
        if (i32_any_negative(i32_sub(least, i32_splat(quick.error_margin))))
            break;
        i32_store(output + done, narrow(values, q.output));
    }
    return done;
}

static void map_sum(midge_map_kernel *exactly, const uint8_t *a, const uint8_t *b, uint8_t *output,
                    size_t total, const midge_map_numbers *numbers) {
    for (size_t done = 0; done < total;) {
        const size_t trusted =
            sum_quickly(a + done, b + done, output + done, total - done, numbers);
        // With some scales, most vectors hold a rounding tie. So if the fast path made no progress,
        // do four vectors exactly before trying it again.
        const size_t doubted =
            MIDGE_MIN(total - done - trusted, (trusted ? 1u : 4u) * (size_t)VECTOR_BYTES);
        done += trusted;
        if (doubted)
            exactly(a + done, b + done, output + done, doubted, numbers);
        done += doubted;
    }
}

static void map_add_q8(const uint8_t *a, const uint8_t *b, uint8_t *output, size_t total,
                       const midge_map_numbers *numbers) {
    map_sum(add_exactly, a, b, output, total, numbers);
}

static void map_sub_q8(const uint8_t *a, const uint8_t *b, uint8_t *output, size_t total,
                       const midge_map_numbers *numbers) {
    map_sum(sub_exactly, a, b, output, total, numbers);
}

// One input ---------------------------------------------------------------------------------------

static void map_look_up(const uint8_t *a, const uint8_t *restrict table, uint8_t *output,
                        size_t total, const midge_map_numbers *numbers) {
    (void)numbers;
    FOR_PIECES(total, VECTOR_BYTES,
               store_bytes(output + first, look_up(load_bytes(a + first, count), table), count));
}

// Rounds to the nearest integer, with ties away from zero. NaN gives 0. Magnitudes are capped at
// 512, which is still outside 8 bits.
INLINE i32s round_to_byte(f32s x) {
    const f32s zero = f32_splat(0.0f);
    const f32s magnitude = f32_min(f32_splat(512.0f), f32_max_number(f32_abs(x), zero));
    // Add just under 0.5. Adding exactly 0.5 would round 0.49999997 up to 1.
    return i32_truncate(f32_times_sign(f32_add(magnitude, f32_splat(0x1.fffffep-2f)), x));
}

INLINE void quantize_some(bool is_row, const uint8_t *floats, uint8_t *output, size_t count,
                          float scale, midge_q8 format) {
    const f32s signed_zero_point = f32_splat((float)(format.zero_point + INT8_MIN));
    i32s values[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const quarter part = quarter_of(count, i);
        const f32s x = load_floats(floats + part.first * sizeof(float), part.count);
        values[i] =
            round_to_byte(is_row ? f32_add(signed_zero_point, f32_multiply(x, f32_splat(scale)))
                                 : f32_divide(x, f32_splat(scale)));
    }
    if (is_row)
        format.zero_point = -INT8_MIN;
    store_bytes(output, narrow(values, format), count);
}

#define QUANTIZE_MAP(name, is_row)                                                                 \
    static void name(const uint8_t *a, const uint8_t *b, uint8_t *output, size_t total,            \
                     const midge_map_numbers *numbers) {                                           \
        (void)b;                                                                                   \
        const float scale = numbers->conversion.scale;                                             \
        const midge_q8 format = numbers->conversion.format;                                        \
        FOR_PIECES(total, VECTOR_BYTES,                                                            \
                   quantize_some(is_row, a + first * sizeof(float), output + first, count, scale,  \
                                 format));                                                         \
    }

QUANTIZE_MAP(map_quantize, false)
QUANTIZE_MAP(map_quantize_row, true)

static void map_dequantize(const uint8_t *a, const uint8_t *b, uint8_t *output, size_t total,
                           const midge_map_numbers *numbers) {
    (void)b;
    const f32s scale = f32_splat(numbers->conversion.scale);
    const midge_q8 format = numbers->conversion.format;
    FOR_PIECES(
        total, LANES,
        store_floats(output + first * sizeof(float),
                     f32_multiply(scale, f32_from_i32(load_q8(a, (quarter){first, count}, format))),
                     count));
}

#endif
