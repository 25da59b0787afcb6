// The integer arithmetic that defines Midge's quantised results. docs/numbers.md has the formulas.
//
// This code assumes that >> of a negative number rounds down, and that conversion to a signed type
// wraps. Every compiler that Midge supports does both.

#ifndef MIDGE_NUMERIC_FIXED_POINT_H
#define MIDGE_NUMERIC_FIXED_POINT_H

#include "base/common.h"

// The real factor mantissa * 2^(exponent - 31).
typedef struct midge_multiplier {
    int32_t mantissa; // 0, or from 2^30 to 2^31 - 1.
    int32_t exponent; // From -31 to 31.
} midge_multiplier;

// `real` must not be negative. A factor below 2^-32 becomes 0, and a huge one saturates just under
// 2^31.
midge_multiplier midge_multiplier_from_real(double real);

// a * b / 2^31, with ties rounded up. `a` and `b` must not both be INT32_MIN.
static inline int32_t midge_multiply_q31(int32_t a, int32_t b) {
    return (int32_t)(((int64_t)a * b + (1 << 30)) >> 31);
}

// a * b / 2^15, with ties rounded up, for values that fit int16.
static inline int32_t midge_multiply_q15(int32_t a, int32_t b) {
    return (a * b + (1 << 14)) >> 15;
}

// value / 2^shift, with ties rounded away from zero. `shift` is from 0 to 32.
static inline int32_t midge_shift_right_rounding(int32_t value, int32_t shift) {
    if (shift == 0)
        return value;
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): exponents are bounded.
    const int32_t halves = (int32_t)(((int64_t)value - (value < 0)) >> (shift - 1));
    return (halves >> 1) + (halves & 1);
}

// value * 2^shift, saturated. `shift` is from 0 to 31.
static inline int32_t midge_shift_left_saturating(int32_t value, int32_t shift) {
    return midge_saturate(value * ((int64_t)1 << shift));
}

// value * multiplier, rounded twice as TensorFlow Lite's reference kernels do.
static inline int32_t midge_rescale(int32_t value, midge_multiplier multiplier) {
    if (multiplier.exponent > 0)
        return midge_multiply_q31(midge_shift_left_saturating(value, multiplier.exponent),
                                  multiplier.mantissa);
    return midge_shift_right_rounding(midge_multiply_q31(value, multiplier.mantissa),
                                      -multiplier.exponent);
}

// Like midge_rescale, for an accumulator that may exceed 32 bits. Such a sum is halved until it
// fits, which drops only low bits that it can spare.
static inline int32_t midge_rescale_sum(int64_t sum, midge_multiplier multiplier) {
    for (; sum != (int32_t)sum; sum /= 2)
        multiplier.exponent = MIDGE_MIN(multiplier.exponent + 1, 31);
    return midge_rescale((int32_t)sum, multiplier);
}

// A multiplier's mantissa, rounded to 16 bits.
static inline int32_t midge_wide_mantissa(midge_multiplier multiplier) {
    return (int32_t)MIDGE_MIN(((int64_t)multiplier.mantissa + (1 << 15)) >> 16, INT16_MAX);
}

// Like midge_rescale, for the 64-bit accumulators of 16-bit activations. The multiplier is rounded
// to 16 bits, and the product is rounded once and saturated.
static inline int32_t midge_rescale_wide(int64_t value, midge_multiplier multiplier) {
    // The product must fit 64 bits.
    for (; value >> 48 != value >> 63; value /= 2)
        multiplier.exponent = MIDGE_MIN(multiplier.exponent + 1, 31);
    const int64_t product = value * midge_wide_mantissa(multiplier);
    const int32_t shift = 15 - multiplier.exponent;
    if (shift <= 0)
        return midge_shift_left_saturating(midge_saturate(product), -shift);
    const int64_t halves = product >> (shift - 1);
    return midge_saturate((halves >> 1) + (halves & 1));
}

// Adds a bias of any size to an accumulator that is within 2^62 of zero. The bias is clamped first,
// so the result cannot overflow.
static inline int64_t midge_add_bias(int64_t sum, int64_t bias) {
    const int64_t most = INT64_MAX / 2;
    return sum + MIDGE_MAX(MIDGE_MIN(bias, most), -most);
}

// exp(x) in Q0.31, for x <= 0 in Q5.26.
int32_t midge_exp_q31(int32_t x);

// 1 / (1 + x) in Q0.31, for x >= 0 in Q0.31.
int32_t midge_reciprocal_of_one_plus_q31(int32_t x);

// log(x) in Q5.26, for x from 1 to 2^31 with 19 bits of fraction.
int32_t midge_log_q26(uint64_t x);

// 1 / sqrt(value), where 0 counts as 1. The mantissa may be below 2^30, so pass the result only to
// midge_rescale.
midge_multiplier midge_inverse_sqrt(int32_t value);

// The position of the highest set bit. `value` is not 0.
int32_t midge_floor_log2(uint64_t value);

#endif
