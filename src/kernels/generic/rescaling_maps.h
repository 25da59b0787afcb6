// The element-wise kernels for quantised values that need more than 8 bits.

#ifndef MIDGE_KERNELS_GENERIC_RESCALING_MAPS_H
#define MIDGE_KERNELS_GENERIC_RESCALING_MAPS_H

#include "kernels/generic/map_loop.h"
#include "numeric/activation_q16.h"
#include "numeric/table_q16.h"

// Arithmetic on int32 -----------------------------------------------------------------------------

typedef struct {
    midge_multiplier multiplier;
    uint8_t rescaler[RESCALER_BYTES];
} vector_multiplier;

INLINE void splat_multiplier(midge_multiplier multiplier, vector_multiplier *by) {
    by->multiplier = multiplier;
    splat_rescaler(multiplier, by->rescaler);
}

INLINE i32s scaled_by(i32s x, const vector_multiplier *by) {
    return rescale_by(x, by->multiplier, by->rescaler);
}

// Rescales one input of a sum or difference to the scale that both inputs share.
INLINE i32s to_common_scale(i32s x, int32_t shift, const vector_multiplier *by) {
    x = i32_shift_left(x, i32_splat(shift));
    // The input with the larger scale has the multiplier 1/2.
    if (by->multiplier.exponent == 0 && by->multiplier.mantissa)
        return i32_shift_right(i32_add(x, i32_splat(1)), i32_splat(1));
    return rescale(x, by->rescaler, MIDGE_RESCALE_SIGNED);
}

enum { BY_A, BY_B, BY_OUTPUT, MULTIPLIERS };

INLINE i32s rescaled(midge_map_function function, i32s a, i32s b, int32_t shift,
                     const vector_multiplier *by) {
    if (function == MIDGE_MAP_PRELU_RESCALED)
        return i32_where_negative(a, scaled_by(i32_multiply(a, b), &by[BY_B]),
                                  scaled_by(a, &by[BY_A]));
    if (function == MIDGE_MAP_MUL_RESCALED)
        return scaled_by(i32_multiply(a, b), &by[BY_OUTPUT]);
    a = to_common_scale(a, shift, &by[BY_A]);
    b = to_common_scale(b, shift, &by[BY_B]);
    if (function == MIDGE_MAP_ADD_RESCALED)
        return scaled_by(i32_add(a, b), &by[BY_OUTPUT]);
    const i32s difference = i32_sub(a, b);
    return scaled_by(function == MIDGE_MAP_SUB_RESCALED ? difference
                                                        : i32_multiply(difference, difference),
                     &by[BY_OUTPUT]);
}

#define RESCALED_MAP(name, function)                                                               \
    static void name(const midge_map_job *job) {                                                   \
        const int32_t shift = job->numbers->rescaling.shift;                                       \
        vector_multiplier by[MULTIPLIERS];                                                         \
        splat_multiplier(job->numbers->rescaling.a, &by[BY_A]);                                    \
        splat_multiplier(job->numbers->rescaling.b, &by[BY_B]);                                    \
        splat_multiplier(job->numbers->rescaling.output, &by[BY_OUTPUT]);                          \
        FOR_MAP_PIECES(                                                                            \
            job, LANES, 4, 4, 0, 4,                                                                \
            store_words(output,                                                                    \
                        rescaled(function, load_words(a, count), load_words(b, count), shift, by), \
                        count));                                                                   \
    }

RESCALED_MAP(map_add_rescaled, MIDGE_MAP_ADD_RESCALED)
RESCALED_MAP(map_sub_rescaled, MIDGE_MAP_SUB_RESCALED)
RESCALED_MAP(map_mul_rescaled, MIDGE_MAP_MUL_RESCALED)
RESCALED_MAP(map_prelu_rescaled, MIDGE_MAP_PRELU_RESCALED)
RESCALED_MAP(map_squared_difference_rescaled, MIDGE_MAP_SQUARED_DIFFERENCE_RESCALED)

INLINE i32s on_lines(i32s x, const i32s signs[2], const vector_multiplier *by, bool is_one_line) {
    const i32s above = scaled_by(i32_multiply(x, signs[0]), &by[0]);
    return is_one_line ? above
                       : i32_where_negative(x, scaled_by(i32_multiply(x, signs[1]), &by[1]), above);
}

static void map_piecewise_linear(const midge_map_job *job) {
    const midge_map_numbers *numbers = job->numbers;
    const bool is_one_line =
        !memcmp(&numbers->slopes[0], &numbers->slopes[1], sizeof numbers->slopes[0]);
    const i32s signs[] = {i32_splat(numbers->slopes[0].sign), i32_splat(numbers->slopes[1].sign)};
    vector_multiplier by[2];
    splat_multiplier(numbers->slopes[0].magnitude, &by[0]);
    splat_multiplier(numbers->slopes[1].magnitude, &by[1]);
    FOR_MAP_PIECES(
        job, LANES, 4, 0, 0, 4,
        store_words(output, on_lines(load_words(a, count), signs, by, is_one_line), count));
}

// Like midge_quantized_sqrt.
INLINE i32s quantized_root(i32s x, float input_scale, float output_scale) {
    const f32s real =
        f32_multiply(f32_splat(input_scale), f32_max(f32_splat(0.0f), f32_from_i32(x)));
    return i32_truncate(
        f32_min(f32_splat(0x1p16f), f32_divide(f32_sqrt(real), f32_splat(output_scale))));
}

VECTOR_MAP(map_sqrt_quantized, 1, i32s, load_words, store_words,
           quantized_root(x, numbers->scales.input, numbers->scales.output))

// Curves of int16 ---------------------------------------------------------------------------------

// Loads two neighbouring 16-bit points of a table at once. The first is the low half.
INLINE int32_t load_points(const void *points, int32_t index) {
    return load_word((const uint8_t *)points + 2 * (ptrdiff_t)index);
}

// Like midge_table_q16_at.
INLINE int32_t interpolated(const uint8_t *table, int32_t x) {
    const int32_t pair = load_points(table, MIDGE_TABLE_Q16_SEGMENTS / 2 + (x >> 7));
    const int32_t left = (int16_t)pair, right = pair >> 16;
    return left + (((right - left) * (x & 127) + 64) >> 7);
}

// Like midge_bounded_table_at.
INLINE int32_t interpolated_above_bound(const midge_bounded_table *curve, int32_t x) {
    const int32_t steps = x - curve->bound;
    // `near` follows `bound`, so near[i] is the high half of the pair that starts i points later.
    const int32_t direct =
        load_points((const uint8_t *)curve + offsetof(midge_bounded_table, bound),
                    midge_clamp(steps, 0, MIDGE_STEEP_STEPS)) >>
        16;
    const int32_t between = interpolated((const uint8_t *)curve, x);
    return between ^ ((between ^ direct) & -(steps <= MIDGE_STEEP_STEPS));
}

// Like midge_tanh_q16 and midge_logistic_q16, without their branches.
INLINE int32_t sigmoid_q16(int32_t element, const midge_map_numbers *numbers, bool is_tanh) {
    const int32_t half = (int32_t)((1u << numbers->sigmoid.shift) / 2);
    const int32_t x = (element * numbers->sigmoid.multiplier + half) >> numbers->sigmoid.shift;
    const int32_t bits = is_tanh ? 8 : 9, shift = is_tanh ? 8 : 10;
    const int32_t last = MIDGE_LOGISTIC_POINTS - 2, magnitude = x < 0 ? -x : x;
    const uint32_t pair =
        (uint32_t)load_points(midge_logistic_points, MIDGE_MIN(magnitude >> bits, last));
    const int32_t left = (int32_t)(pair & UINT16_MAX), right = (int32_t)(pair >> 16);
    const int32_t within =
        ((left - (1 << 15)) << bits) + (magnitude & ((1 << bits) - 1)) * (right - left);
    const int32_t is_past = -(magnitude >> bits > last), limit = (INT16_MAX - !is_tanh) << bits;
    const int32_t rise = ((within ^ ((within ^ limit) & is_past)) + (1 << (shift - 1))) >> shift;
    return (is_tanh ? 0 : 1 << 14) + (x < 0 ? -rise : rise);
}

PLAIN_UNARY_MAP(map_interpolate, int16_t, int16_t, interpolated(table, x))
PLAIN_UNARY_MAP(map_interpolate_bounded, int16_t, int16_t,
                interpolated_above_bound((const void *)table, x))
PLAIN_UNARY_MAP(map_logistic_q16, int16_t, int16_t, sigmoid_q16(x, numbers, false))
PLAIN_UNARY_MAP(map_tanh_q16, int16_t, int16_t, sigmoid_q16(x, numbers, true))

#endif
