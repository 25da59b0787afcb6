// Transcendental functions of vectors, each within a few units in the last place.

#ifndef MIDGE_KERNELS_GENERIC_FUNCTIONS_H
#define MIDGE_KERNELS_GENERIC_FUNCTIONS_H

#include <float.h>
#include <math.h>

#include "kernels/generic/elements.h"

#define LN2_HIGH 0.693359375f // So few bits that its product with any exponent is exact.
#define LN2_LOW (-2.12194440e-4f)

enum { FRACTION_BITS = FLT_MANT_DIG - 1, EXPONENT_BIAS = FLT_MAX_EXP - 1 };

INLINE f32s f32_negate(f32s x) {
    return f32_from_bits(i32_xor(f32_bits(x), i32_splat(INT32_MIN)));
}

INLINE f32s f32_abs(f32s x) {
    return f32_from_bits(i32_and(f32_bits(x), i32_splat(INT32_MAX)));
}

// Negates x where `sign` is negative.
INLINE f32s f32_times_sign(f32s x, f32s sign) {
    return f32_from_bits(i32_xor(f32_bits(x), i32_and(f32_bits(sign), i32_splat(INT32_MIN))));
}

INLINE f32s where_negative(f32s x, f32s then, f32s otherwise) {
    return f32_where_less(x, f32_splat(0.0f), then, otherwise);
}

// Horner's rule. The coefficient of the highest power comes first.
INLINE f32s polynomial(f32s x, const float *coefficients, size_t count) {
    f32s sum = f32_splat(coefficients[0]);
    UNROLLED
    for (size_t i = 1; i < count; i++)
        sum = f32_multiply_add(f32_splat(coefficients[i]), sum, x);
    return sum;
}

// e^x = 2^power * (1 + rest).
typedef struct {
    i32s power; // Biased like a float's exponent. Only the low nine bits are meaningful.
    f32s rest;
} exponential;

INLINE exponential split_exponential(f32s x) {
    // A minimax fit of (e^r - 1 - r) / r^2 for |r| <= ln(2) / 2.
    static const float fit[] = {0.00138825271f, 0.00836652238f, 0.0416672006f, 0.166665435f,
                                0.49999997f};
    // Adding this leaves the nearest integer in the low bits.
    const f32s rounder = f32_splat(0x1.8p23f + (float)EXPONENT_BIAS);
    const f32s rounded = f32_multiply_add(rounder, x, f32_splat(1.44269504f));
    const f32s power = f32_sub(rounded, rounder);
    const f32s r = f32_multiply_add(f32_multiply_add(x, power, f32_splat(-LN2_HIGH)), power,
                                    f32_splat(-LN2_LOW));
    return (exponential){f32_bits(rounded), f32_multiply_add(r, f32_multiply(r, r),
                                                             polynomial(r, fit, MIDGE_COUNT(fit)))};
}

INLINE f32s power_of_two(i32s biased) {
    return f32_from_bits(i32_shift_left(biased, i32_splat(FRACTION_BITS)));
}

// For x <= 0. It raises x to at least -88, where the biased power is 0 and so e^x comes out as 0.
INLINE exponential split_decay(f32s x) {
    return split_exponential(f32_max(f32_splat(-88.0f), x));
}

INLINE f32s exp_nonpositive(f32s x) {
    const exponential e = split_decay(x);
    const f32s scale = power_of_two(e.power);
    return f32_multiply_add(scale, scale, e.rest);
}

INLINE f32s expm1_nonpositive(f32s x) {
    const exponential e = split_decay(x);
    const f32s scale = power_of_two(e.power);
    return f32_multiply_add(f32_sub(scale, f32_splat(1.0f)), scale, e.rest);
}

// Applies 2^power as two factors, so that results can overflow to infinity or become subnormal.
INLINE f32s f32_exp(f32s x) {
    const exponential e = split_exponential(f32_clamp(x, (midge_range){-104.0f, 89.0f}));
    const i32s part = i32_where_negative(f32_bits(x), i32_splat(-64), i32_splat(64));
    const f32s scale = power_of_two(i32_sub(e.power, part));
    return f32_multiply(f32_multiply_add(scale, scale, e.rest),
                        power_of_two(i32_add(part, i32_splat(EXPONENT_BIAS))));
}

INLINE f32s f32_logistic(f32s x) {
    const f32s one = f32_splat(1.0f), e = exp_nonpositive(f32_negate(f32_abs(x)));
    return f32_divide(where_negative(x, e, one), f32_add(e, one));
}

INLINE f32s f32_tanh(f32s x) {
    const f32s m = expm1_nonpositive(f32_multiply(f32_abs(x), f32_splat(-2.0f)));
    return f32_times_sign(f32_abs(f32_divide(m, f32_add(m, f32_splat(2.0f)))), x);
}

// The standard normal cumulative distribution function, to within about 1e-7.
INLINE f32s f32_normal(f32s x) {
    // A minimax fit of the log of the tail probability, for |x| up to 6. It keeps falling beyond 6.
    static const float fit[] = {-1.10055942e-06f, 1.75110981e-05f, -8.56395854e-05f,
                                -0.000191259038f, 0.00500894617f,  -0.0364553183f,
                                -0.318280548f,    -0.797886908f,   -0.693147182f};
    const f32s tail = exp_nonpositive(polynomial(f32_abs(x), fit, MIDGE_COUNT(fit)));
    return where_negative(x, tail, f32_sub(f32_splat(1.0f), tail));
}

// x = 2^power * m, with m near 1, and log(m) = 2 * atanh((m - 1) / (m + 1)).
INLINE f32s f32_log(f32s x) {
    static const float series[] = {2.0f / 9, 2.0f / 7, 2.0f / 5, 2.0f / 3, 2.0f};
    const f32s zero = f32_splat(0.0f), one = f32_splat(1.0f), least = f32_splat(FLT_MIN);
    const i32s normal = f32_bits(f32_where_less(x, least, f32_multiply(x, f32_splat(0x1p23f)), x));
    const i32s exponent = i32_shift_right(i32_sub(normal, f32_bits(f32_splat(0.70710678f))),
                                          i32_splat(FRACTION_BITS));
    const f32s m =
        f32_from_bits(i32_sub(normal, i32_shift_left(exponent, i32_splat(FRACTION_BITS))));
    const f32s power =
        f32_sub(f32_from_i32(exponent), f32_where_less(x, least, f32_splat(23.0f), zero));
    const f32s t = f32_divide(f32_sub(m, one), f32_add(m, one));
    f32s sum = f32_multiply(t, polynomial(f32_multiply(t, t), series, MIDGE_COUNT(series)));
    sum = f32_multiply_add(f32_multiply_add(sum, power, f32_splat(LN2_LOW)), power,
                           f32_splat(LN2_HIGH));
    sum = f32_where_less(zero, x, sum, where_negative(x, f32_splat(NAN), f32_splat(-INFINITY)));
    return f32_where_less(x, f32_splat(INFINITY), sum, x);
}

#endif
