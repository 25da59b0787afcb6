// Conversions between float32 and float16 or bfloat16. A vector of 16-bit floats holds
// LANES values, in its first half.

#ifndef MIDGE_KERNELS_GENERIC_HALVES_H
#define MIDGE_KERNELS_GENERIC_HALVES_H

#include "kernels/generic/elements.h"

enum { FLOAT32_INFINITY = 0x7F800000 };

// Moves each 16-bit value to the upper half of a 32-bit lane. Compilers vectorise this loop, and
// the one in gather_halves.
INLINE i32s spread_halves(i32s halves) {
    uint16_t from[2 * LANES];
    uint32_t to[LANES];
    i32_store(from, halves);
    for (size_t i = 0; i < LANES; i++)
        to[i] = (uint32_t)from[i] << 16;
    return i32_load(to);
}

INLINE i32s gather_halves(i32s wide) {
    uint32_t from[LANES];
    uint16_t to[2 * LANES] = {0};
    i32_store(from, wide);
    for (size_t i = 0; i < LANES; i++)
        to[i] = (uint16_t)(from[i] >> 16);
    return i32_load(to);
}

// a < bound ? then : otherwise, in each lane. `a` and `bound` must not be negative.
INLINE i32s where_below(i32s a, int32_t bound, i32s then, i32s otherwise) {
    return i32_where_negative(i32_sub(a, i32_splat(bound)), then, otherwise);
}

// Adds a bias, so that dropping the lowest `count` bits afterwards rounds to nearest even.
INLINE i32s add_for_rounding(i32s bits, int32_t count) {
    const i32s is_odd = i32_and(i32_shift_right(bits, i32_splat(count)), i32_splat(1));
    return i32_add(i32_add(bits, is_odd), i32_splat((1 << (count - 1)) - 1));
}

INLINE f32s f32_from_bfloat16(i32s halves) {
    return f32_from_bits(spread_halves(halves));
}

INLINE i32s f32_to_bfloat16(f32s values) {
    const i32s bits = f32_bits(values);
    return gather_halves(where_below(i32_and(bits, i32_splat(INT32_MAX)), FLOAT32_INFINITY + 1,
                                     add_for_rounding(bits, 16), i32_splat(0x7FC00000)));
}

// A vector.h defines this macro if it has instructions for the next two functions.
#ifndef HAS_FLOAT16_CASTS

enum {
    EXPONENT_GAP = (127 - 15) << 23,         // The difference between the exponent biases.
    LEAST_NORMAL = EXPONENT_GAP + (1 << 23), // The least normal float16, as float32 bits.
};

INLINE f32s f32_from_float16(i32s halves) {
    const i32s bits = spread_halves(halves);
    const i32s magnitude = i32_shift_right(i32_and(bits, i32_splat(INT32_MAX)), i32_splat(3));
    const i32s normal = i32_add(magnitude, i32_splat(EXPONENT_GAP));
    const i32s subnormal = f32_bits(f32_multiply(f32_from_i32(magnitude), f32_splat(0x1p-37f)));
    const i32s finite = where_below(magnitude, 1 << 23, subnormal, normal);
    const i32s result =
        where_below(magnitude, 31 << 23, finite, i32_add(normal, i32_splat(EXPONENT_GAP)));
    return f32_from_bits(i32_xor(result, i32_and(bits, i32_splat(INT32_MIN))));
}

INLINE i32s f32_to_float16(f32s values) {
    const i32s bits = f32_bits(values), magnitude = i32_and(bits, i32_splat(INT32_MAX));
    const i32s rounded = add_for_rounding(i32_sub(magnitude, i32_splat(EXPONENT_GAP)), 13);
    const i32s normal = i32_min(i32_shift_right(rounded, i32_splat(13)), i32_splat(0x7C00));
    // Adding 0.5 leaves the rounded fraction of a subnormal float16 in the lowest bits.
    const i32s subnormal = f32_bits(f32_add(f32_from_bits(magnitude), f32_splat(0.5f)));
    const i32s number = where_below(magnitude, LEAST_NORMAL, subnormal, normal);
    const i32s result = where_below(magnitude, FLOAT32_INFINITY + 1, number, i32_splat(0x7E00));
    return gather_halves(
        i32_xor(i32_shift_left(result, i32_splat(16)), i32_and(bits, i32_splat(INT32_MIN))));
}

#endif

#endif
