#include "numeric/fixed_point.h"

#include <string.h>

midge_multiplier midge_multiplier_from_real(double real) {
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    const uint64_t leading_one = (uint64_t)1 << 52;
    const uint64_t significand = leading_one | (bits & (leading_one - 1));

    int32_t exponent = (int32_t)(bits >> 52 & 0x7FF) - 1022;
    uint64_t mantissa = (significand + (1 << 21)) >> 22;
    if (mantissa > INT32_MAX) {
        mantissa /= 2;
        exponent++;
    }
    if (exponent < -31)
        return (midge_multiplier){0, 0};
    if (exponent > 31)
        return (midge_multiplier){INT32_MAX, 31};
    return (midge_multiplier){(int32_t)mantissa, exponent};
}

// exp(x) for x in [-1/4, 0), both in Q0.31: four terms of the Taylor series about -1/8.
static int32_t exp_near_zero(int32_t x) {
    const int32_t exp_of_minus_eighth = 1895147668;
    const int32_t third = 715827883;

    const int32_t d = x + (1 << 28);
    const int32_t d2 = midge_multiply_q31(d, d);
    const int32_t d3 = midge_multiply_q31(d2, d);
    const int32_t d4 = midge_multiply_q31(d2, d2);
    const int32_t twice_tail =
        d2 + midge_multiply_q31(d3 + midge_shift_right_rounding(d4, 2), third);
    const int32_t series = d + midge_shift_right_rounding(twice_tail, 1);
    return exp_of_minus_eighth + midge_multiply_q31(exp_of_minus_eighth, series);
}

int32_t midge_exp_q31(int32_t x) {
    // exp(-2^bit / 4) in Q0.31.
    static const int32_t factors[] = {1672461947, 1302514674, 790015084, 290630308,
                                      39332535,   720401,     242};
    if (x == 0)
        return INT32_MAX;

    // x = fraction - quarters / 4, with the fraction in [-1/4, 0).
    const int32_t quarter = 1 << 24;
    const int32_t fraction = (x & (quarter - 1)) - quarter;
    const int32_t quarters = (fraction - x) / quarter;

    int32_t result = exp_near_zero(fraction * 32);
    for (size_t bit = 0; bit < MIDGE_COUNT(factors); bit++) {
        if (quarters >> bit & 1)
            result = midge_multiply_q31(result, factors[bit]);
    }
    return result;
}

int32_t midge_reciprocal_of_one_plus_q31(int32_t x) {
    // Newton's method on d = (1 + x) / 2, in Q2.29, from the estimate 48/17 - 32/17 d.
    const int32_t d = x / 2 + (1 << 30);
    int32_t estimate = 1515870810 + midge_multiply_q31(d, -1010580540);
    for (int round = 0; round < 3; round++) {
        const int32_t shortfall = (1 << 29) - midge_multiply_q31(d, estimate);
        estimate += midge_shift_left_saturating(midge_multiply_q31(estimate, shortfall), 2);
    }
    return midge_shift_left_saturating(estimate, 1);
}

// log(r / c) in Q6.25, where c is the fourth root of 1/2 and r, in Q0.31, is from c^2 to 1. It is a
// ratio of two polynomials, whose constants are these multiples of 1/c.
static int32_t log_near_centre(int32_t r) {
    const int32_t centre = 1805811301;
    const int32_t eleven_240ths = 117049297, twentieth = 127690142, quarter = 638450708;
    const int32_t offset = 1057819769; // 2c - 1/c.

    const int32_t mean = (int32_t)(((int64_t)r + centre + 1) / 2);
    const int32_t d = 2 * (r - centre);
    const int32_t d2 = midge_multiply_q31(d, d);
    const int32_t numerator =
        midge_multiply_q31(d, r) + midge_multiply_q31(midge_multiply_q31(d, d2), eleven_240ths);
    const int32_t denominator_less_one =
        midge_multiply_q31(mean, offset + d + midge_multiply_q31(twentieth, d2)) +
        midge_multiply_q31(quarter, d);
    return midge_multiply_q31(midge_shift_right_rounding(numerator, 6),
                              midge_reciprocal_of_one_plus_q31(denominator_less_one));
}

int32_t midge_log_q26(uint64_t x) {
    const int32_t log_of_two = 1488522236, sqrt_of_half = 1518500250;
    const int32_t top_bit = midge_floor_log2(x);
    const int32_t dropped_bits = MIDGE_MAX(top_bit - 30, 0);
    const int32_t z = (int32_t)(x >> dropped_bits);

    // x = r * 2^(halves / 2). r is computed for both an odd and an even value of `halves`. The
    // wrong choice saturates, so the smaller r is the right one.
    const int32_t lowered_top_bit = midge_floor_log2((uint64_t)midge_multiply_q31(z, sqrt_of_half));
    const int32_t normal = z << (30 + dropped_bits - top_bit);
    const int32_t r =
        MIDGE_MIN(midge_shift_left_saturating(midge_multiply_q31(normal, sqrt_of_half), 1),
                  midge_shift_left_saturating(z, 30 - lowered_top_bit));
    const int32_t halves =
        MIDGE_MAX(2 * (top_bit - 19) + 1, 2 * (lowered_top_bit + dropped_bits - 18));
    // log2(x / (r / c)) in Q6.25, with c as in log_near_centre.
    const int32_t power = (2 * halves - 1) * (1 << 23);
    return 2 * (midge_multiply_q31(power, log_of_two) + log_near_centre(r));
}

midge_multiplier midge_inverse_sqrt(int32_t value) {
    if (value <= 1)
        return (midge_multiplier){INT32_MAX, 0};
    int32_t exponent = -11;
    for (; value >= 1 << 29; value /= 4)
        exponent--;
    for (; value < 1 << 27; value *= 4)
        exponent++;

    // Newton's method on d = value / 2^29, in Q3.28: x becomes 3/2 x - d/2 x^3.
    const int32_t half_d = midge_shift_right_rounding(value / 2, 1);
    int32_t x = 1 << 28;
    for (int round = 0; round < 5; round++) {
        const int32_t cube =
            midge_shift_left_saturating(midge_multiply_q31(midge_multiply_q31(x, x), x), 6);
        x = midge_shift_left_saturating(
            midge_multiply_q31(3 << 27, x) - midge_multiply_q31(half_d, cube), 3);
    }
    const int32_t sqrt_of_half = 1518500250;
    const int32_t mantissa = midge_multiply_q31(x, sqrt_of_half);
    return exponent > 0 ? (midge_multiplier){mantissa << exponent, 0}
                        : (midge_multiplier){mantissa, exponent};
}

int32_t midge_floor_log2(uint64_t value) {
#if defined(__GNUC__) && MIDGE_HOSTED // On a microcontroller, this may call a larger function.
    return 63 - __builtin_clzll(value | 1);
#else
    int32_t position = 0;
    while (value >>= 1)
        position++;
    return position;
#endif
}
