// Functions of vectors whose formulas hold only for ordinary arguments. A lane with any other
// argument, such as infinity, is computed again by a scalar function.

#ifndef MIDGE_KERNELS_GENERIC_RANGED_FUNCTIONS_H
#define MIDGE_KERNELS_GENERIC_RANGED_FUNCTIONS_H

#include "kernels/generic/map_loop.h"
#include "kernels/generic/rounding.h"
#include "numeric/floor_division.h"

typedef float scalar_function(float x, float y);

typedef struct {
    float x[LANES];
    float y[LANES];
    float results[LANES];
    int32_t unusual[LANES];
} redone_lanes;

static NOT_INLINE void redo_lanes(redone_lanes *lanes, scalar_function *function) {
    for (size_t i = 0; i < LANES; i++) {
        if (lanes->unusual[i] < 0)
            lanes->results[i] = function(lanes->x[i], lanes->y[i]);
    }
}

// Gives `usual`, except where `unusual` is negative: there it gives function(x, y).
INLINE f32s with_exceptions(f32s usual, i32s unusual, scalar_function *function, f32s x, f32s y) {
    if (!i32_any_negative(unusual))
        return usual;
    redone_lanes lanes;
    store_floats(lanes.x, x, LANES);
    store_floats(lanes.y, y, LANES);
    store_floats(lanes.results, usual, LANES);
    i32_store(lanes.unusual, unusual);
    redo_lanes(&lanes, function);
    return load_floats(lanes.results, LANES);
}

// Negative where |x| is above `limit`, or x is NaN.
INLINE i32s beyond(f32s x, float limit) {
    return i32_sub(f32_bits(f32_splat(limit)), f32_bits(f32_abs(x)));
}

// Negative where |x| is below `least`, or x is infinite or NaN.
INLINE i32s extreme(f32s x, float least) {
    return i32_min(beyond(x, FLT_MAX), i32_sub(f32_bits(f32_abs(x)), f32_bits(f32_splat(least))));
}

// Horner's rule, as in `polynomial`. With UNROLLED, Clang would not vectorise the loop around it.
INLINE double double_polynomial(double x, const double *coefficients, size_t count) {
    double sum = coefficients[0];
    for (size_t i = 1; i < count; i++)
#ifdef FP_FAST_FMA
        sum = fma(sum, x, coefficients[i]);
#else
        sum = sum * x + coefficients[i];
#endif
    return sum;
}

// Sine and cosine ---------------------------------------------------------------------------------

static float scalar_sin(float x, float y) {
    (void)y;
    return sinf(x);
}

static float scalar_cos(float x, float y) {
    (void)y;
    return cosf(x);
}

// With r = x - k * pi, the sine is (-1)^k * sin(r). For the cosine, r = x - (k - 1/2) * pi.
INLINE f32s f32_sine(f32s x, bool is_cosine) {
    // These add up to pi. All but the last have 8 bits, so their products with k are exact.
    static const float pi[] = {0x1.92p1f, 0x1.fap-11f, 0x1.54p-19f, 0x1.10b462p-29f};
    // A minimax fit of (sin(r) / r - 1) / r^2, in r^2, for |r| <= pi / 2.
    static const float fit[] = {2.60386241e-06f, -0.000198087771f, 0.0083330553f, -0.166666597f};
    const f32s rounder = f32_splat(0x1.8p23f), inverse = f32_splat(0.318309886f),
               half = f32_splat(0.5f);
    f32s r = f32_abs(x);
    const f32s rounded = is_cosine ? f32_add(f32_multiply_add(half, r, inverse), rounder)
                                   : f32_multiply_add(rounder, r, inverse);
    const f32s k = is_cosine ? f32_sub(f32_sub(rounded, rounder), half) : f32_sub(rounded, rounder);
    UNROLLED
    for (size_t i = 0; i < MIDGE_COUNT(pi); i++)
        r = f32_multiply_add(r, k, f32_splat(-pi[i]));
    const f32s square = f32_multiply(r, r);
    f32s sine =
        f32_multiply_add(r, f32_multiply(r, square), polynomial(square, fit, MIDGE_COUNT(fit)));
    sine = f32_from_bits(i32_xor(f32_bits(sine), i32_shift_left(f32_bits(rounded), i32_splat(31))));
    return with_exceptions(is_cosine ? sine : f32_times_sign(sine, x), beyond(x, 0x1p16f),
                           is_cosine ? scalar_cos : scalar_sin, x, x);
}

// Division, rounded down --------------------------------------------------------------------------

INLINE f32s f32_floor_division(f32s x, f32s y, bool is_remainder) {
    const f32s quotient = f32_floor(f32_divide(x, y));
    float xs[LANES], ys[LANES], quotients[LANES], remainders[LANES];
    store_floats(xs, x, LANES);
    store_floats(ys, y, LANES);
    store_floats(quotients, quotient, LANES);
    FOR_EACH (i, LANES) // The product is exact in double.
        remainders[i] = (float)((double)xs[i] - (double)quotients[i] * (double)ys[i]);
    const f32s remainder = load_floats(remainders, LANES), zero = f32_splat(0.0f);
    // If the division rounded up to a whole number, the remainder's sign is not that of y.
    const f32s excess = f32_times_sign(remainder, y);
    const f32s result =
        is_remainder
            ? where_negative(excess, f32_add(remainder, y),
                             f32_where_less(zero, excess, remainder, f32_times_sign(zero, x)))
            : where_negative(excess, f32_sub(quotient, f32_splat(1.0f)), quotient);
    // A tiny y could leave a subnormal remainder, which 32-bit Arm would flush to zero.
    const i32s unusual = i32_min(beyond(quotient, 0x1p22f), extreme(y, 0x1p-100f));
    return with_exceptions(result, unusual, is_remainder ? midge_floor_mod : midge_floor_div, x, y);
}

// Powers ------------------------------------------------------------------------------------------

// 2^(y * log2(m * 2^exponent)), for m near 1. Floats would lose too many bits in that product. It
// stores the product in `power`, and holds only if that is within 1000 of zero.
INLINE float power_in_double(float m, int32_t exponent, float y, float *power) {
    static const double atanh_series[] = {1.0 / 13, 1.0 / 11, 1.0 / 9, 1.0 / 7,
                                          1.0 / 5,  1.0 / 3,  1.0};
    static const double exp_series[] = {1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24,
                                        1.0 / 6,    1.0 / 2,   1.0,       1.0};
    const double ln2 = 0.6931471805599453, rounder = 0x1.8p52 + 1023;
    const double t = ((double)m - 1.0) / ((double)m + 1.0);
    const double series = double_polynomial(t * t, atanh_series, MIDGE_COUNT(atanh_series));
    const double z = (double)y * (exponent + t * (2.0 / ln2) * series);
    // Adding `rounder` leaves the nearest integer in the low bits, biased like an exponent.
    const double rounded = z + rounder;
    uint64_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    bits <<= DBL_MANT_DIG - 1;
    double scale;
    memcpy(&scale, &bits, sizeof scale);
    *power = (float)z;
    return (float)(scale * double_polynomial((z - (rounded - rounder)) * ln2, exp_series,
                                             MIDGE_COUNT(exp_series)));
}

INLINE f32s f32_pow(f32s x, f32s y) {
    const mantissa_and_exponent parts = split_around_one(f32_abs(x));
    float mantissas[LANES], ys[LANES], powers[LANES], results[LANES];
    int32_t exponents[LANES];
    store_floats(mantissas, parts.mantissa, LANES);
    i32_store(exponents, parts.exponent);
    store_floats(ys, y, LANES);
    FOR_EACH (i, LANES)
        results[i] = power_in_double(mantissas[i], exponents[i], ys[i], &powers[i]);
    // A negative x needs a whole y, and gives a negative result if y is odd.
    const f32s rounder = f32_splat(0x1.8p23f), rounded = f32_add(y, rounder);
    const i32s is_odd = i32_shift_left(f32_bits(rounded), i32_splat(31));
    const i32s has_fraction = beyond(f32_sub(f32_sub(rounded, rounder), y), 0.0f);
    const f32s result =
        f32_times_sign(load_floats(results, LANES), f32_from_bits(i32_and(is_odd, f32_bits(x))));
    const i32s unusual = i32_min(
        i32_min(extreme(x, FLT_MIN), beyond(y, 0x1p21f)),
        i32_min(beyond(load_floats(powers, LANES), 1000.0f), i32_and(has_fraction, f32_bits(x))));
    return with_exceptions(result, unusual, powf, x, y);
}

// Angles ------------------------------------------------------------------------------------------

static float scalar_atan2(float y, float x) {
    return (float)atan2((double)y, (double)x);
}

// The angle is a whole number of eighths of a turn, plus or minus atan(t), with |t| <= tan(pi / 8).
INLINE f32s f32_atan2(f32s y, f32s x) {
    static const double series[] = {-1.0 / 19, 1.0 / 17, -1.0 / 15, 1.0 / 13, -1.0 / 11,
                                    1.0 / 9,   -1.0 / 7, 1.0 / 5,   -1.0 / 3, 1.0};
    const f32s one = f32_splat(1.0f), width = f32_abs(x), height = f32_abs(y);
    const f32s low = f32_minimum(width, height), high = f32_maximum(width, height);
    const f32s is_steep =
        f32_where_less(f32_multiply(high, f32_splat(0.41421356f)), low, one, f32_splat(0.0f));
    f32s eighths = f32_where_less(width, height, f32_sub(f32_splat(2.0f), is_steep), is_steep);
    eighths = where_negative(x, f32_sub(f32_splat(4.0f), eighths), eighths);
    f32s sign = f32_where_less(width, height, f32_negate(one), one);
    sign = where_negative(x, f32_negate(sign), sign);

    enum { LOW, HIGH, IS_STEEP, EIGHTHS, SIGN, ARGUMENTS };
    const f32s vectors[ARGUMENTS] = {low, high, is_steep, eighths, sign};
    float lanes[ARGUMENTS][LANES], angles[LANES];
    UNROLLED
    for (size_t i = 0; i < ARGUMENTS; i++)
        store_floats(lanes[i], vectors[i], LANES);
    FOR_EACH (i, LANES) {
        const double a = (double)lanes[LOW][i], b = (double)lanes[HIGH][i],
                     turn = (double)lanes[IS_STEEP][i];
        const double t = (double)lanes[SIGN][i] * (a - turn * b) / (b + turn * a);
        angles[i] = (float)((double)lanes[EIGHTHS][i] * 0.7853981633974483 +
                            t * double_polynomial(t * t, series, MIDGE_COUNT(series)));
    }
    return with_exceptions(f32_times_sign(load_floats(angles, LANES), y), extreme(high, 0x1p-100f),
                           scalar_atan2, y, x);
}

#endif
