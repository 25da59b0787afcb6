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

// Adding this to a float leaves the nearest integer in its low bits, biased like an exponent.
#define EXPONENT_ROUNDER (0x1.8p23f + (float)EXPONENT_BIAS)

// Splits x into sign * power * ln(2) + r, and returns r, which is within ln(2) / 2 of zero. `sign`
// is 1 or -1.
INLINE f32s reduce_exponent(f32s x, float sign, i32s *biased_power) {
    const f32s rounder = f32_splat(EXPONENT_ROUNDER);
    const f32s rounded = f32_multiply_add(rounder, x, f32_splat(sign * 1.44269504f));
    const f32s power = f32_sub(rounded, rounder);
    *biased_power = f32_bits(rounded);
    return f32_multiply_add(f32_multiply_add(x, power, f32_splat(-sign * LN2_HIGH)), power,
                            f32_splat(-sign * LN2_LOW));
}

INLINE exponential split_exponential(f32s x) {
    // A minimax fit of (e^r - 1 - r) / r^2 for |r| <= ln(2) / 2.
    static const float fit[] = {0.00138825271f, 0.00836652238f, 0.0416672006f, 0.166665435f,
                                0.49999997f};
    i32s power;
    const f32s r = reduce_exponent(x, 1.0f, &power);
    return (exponential){
        power, f32_multiply_add(r, f32_multiply(r, r), polynomial(r, fit, MIDGE_COUNT(fit)))};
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

// 1 + e^-x, which is infinity if x is below about -88.4.
INLINE f32s logistic_divisor(f32s x) {
    // A minimax fit of e^-r for |r| <= ln(2) / 2.
    static const float fit[] = {-0.00829030201f, 0.0418981425f, -0.166676372f,
                                0.499991477f,    -0.999999702f, 1.0f};
    i32s power;
    const f32s r = reduce_exponent(f32_clamp(x, (midge_range){-88.7f, 88.0f}), -1.0f, &power);
    return f32_multiply_add(f32_splat(1.0f), power_of_two(power),
                            polynomial(r, fit, MIDGE_COUNT(fit)));
}

// x * p(x^2) / q(x^2) is a minimax fit for |x| up to 8.5. Beyond, it is continued as a straight
// line, which soon reaches 1.
INLINE f32s f32_tanh(f32s x) {
    static const float p[] = {1.43327554e-08f, 2.12992018e-05f, 0.00353706791f, 0.134158507f, 1.0f};
    static const float q[] = {8.17178204e-07f, 0.000335375458f, 0.0260344502f, 0.467491776f, 1.0f};
    const f32s square = f32_min(f32_splat(8.5f * 8.5f), f32_multiply(x, x));
    const f32s ratio = f32_divide(f32_multiply(x, polynomial(square, p, MIDGE_COUNT(p))),
                                  polynomial(square, q, MIDGE_COUNT(q)));
    return f32_clamp(ratio, (midge_range){-1.0f, 1.0f});
}

// x times the standard normal distribution function, which is 1/2 + x * p(x^2) / q(x^2) to within
// 2e-7. That is a minimax fit for |x| up to 5.2, and is continued as a straight line beyond.
INLINE f32s f32_gelu(f32s x) {
    static const float p[] = {2.49083758e-08f, 6.39986001e-06f, 0.000155054891f,
                              0.00459796237f,  0.0323636271f,   0.398942262f};
    static const float q[] = {1.26339523e-06f, 6.99358061e-05f, 0.00180707441f,
                              0.0278241262f,   0.247790068f,    1.0f};
    const f32s square = f32_min(f32_splat(5.2f * 5.2f), f32_multiply(x, x));
    const f32s slope =
        f32_divide(polynomial(square, p, MIDGE_COUNT(p)), polynomial(square, q, MIDGE_COUNT(q)));
    return f32_multiply(
        x, f32_clamp(f32_multiply_add(f32_splat(0.5f), x, slope), (midge_range){0.0f, 1.0f}));
}

typedef struct {
    f32s mantissa; // From sqrt(1/2) to sqrt(2).
    i32s exponent;
} mantissa_and_exponent;

// For a positive x that is not subnormal.
INLINE mantissa_and_exponent split_around_one(f32s x) {
    const i32s bits = f32_bits(x), shift = i32_splat(FRACTION_BITS);
    const i32s exponent = i32_shift_right(i32_sub(bits, f32_bits(f32_splat(0.70710678f))), shift);
    return (mantissa_and_exponent){f32_from_bits(i32_sub(bits, i32_shift_left(exponent, shift))),
                                   exponent};
}

// The logarithm of x * 2^gain, for a positive x that is not subnormal. With x = 2^power * m, it
// uses log(m) = 2 * atanh((m - 1) / (m + 1)).
INLINE f32s log_of_normal(f32s x, i32s gain) {
    // A minimax fit of 2 * atanh(t) / t, in t^2.
    static const float fit[] = {0.298722923f, 0.399775237f, 0.666667759f, 2.0f};
    const mantissa_and_exponent parts = split_around_one(x);
    const f32s one = f32_splat(1.0f), m = parts.mantissa;
    const f32s t = f32_divide(f32_sub(m, one), f32_add(m, one));
    return f32_multiply_add(f32_multiply(t, polynomial(f32_multiply(t, t), fit, MIDGE_COUNT(fit))),
                            f32_from_i32(i32_add(parts.exponent, gain)), f32_splat(0.693147181f));
}

INLINE f32s f32_log(f32s x) {
    const f32s zero = f32_splat(0.0f), least = f32_splat(FLT_MIN);
    const i32s above_least = i32_sub(f32_bits(x), f32_bits(least));
    if (!i32_any_negative(i32_min(above_least, i32_sub(f32_bits(f32_splat(FLT_MAX)), f32_bits(x)))))
        return log_of_normal(x, i32_splat(0));
    f32s result = log_of_normal(f32_where_less(x, least, f32_multiply(x, f32_splat(0x1p23f)), x),
                                i32_where_negative(above_least, i32_splat(-23), i32_splat(0)));
    result =
        f32_where_less(zero, x, result, where_negative(x, f32_splat(NAN), f32_splat(-INFINITY)));
    return f32_where_less(x, f32_splat(INFINITY), result, x);
}

#endif
