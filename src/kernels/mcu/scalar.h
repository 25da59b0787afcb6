// Rescaling and saturating one value, in the fewest instructions that the processor allows. The
// results are those of numeric/fixed_point.h.
//
// Single instructions are in assembly, since older versions of GCC, such as Arduino's, lack them in
// <arm_acle.h>.

#ifndef MIDGE_KERNELS_MCU_SCALAR_H
#define MIDGE_KERNELS_MCU_SCALAR_H

#include "kernels/mcu/kernels.h"

static MIDGE_ALWAYS_INLINE int32_t scalar_clamp(int32_t value, int32_t min, int32_t max) {
    value = MIDGE_MAX(value, min);
    return MIDGE_MIN(value, max);
}

#if MIDGE_MCU_KERNELS == MIDGE_MCU_PORTABLE

// start + a * b / 2^32, with ties rounded up.
static MIDGE_ALWAYS_INLINE int32_t scalar_multiply_high(int32_t a, int32_t b, int32_t start) {
#if defined(__thumb__) && !defined(__thumb2__) // Its multiplier gives only the low 32 bits.
    const int32_t a_low = a & 0xFFFF, b_low = b & 0xFFFF;
    const int32_t some = (a >> 16) * b_low + (int32_t)((uint32_t)a_low * (uint32_t)b_low >> 16);
    const int32_t more = a_low * (b >> 16) + (some & 0xFFFF);
    return start + ((a >> 16) * (b >> 16) + (some >> 16) + (((more >> 15) + 1) >> 1));
#else
    const int64_t product = (int64_t)a * b;
    return start + ((int32_t)(product >> 32) + (int32_t)((uint32_t)product >> 31));
#endif
}

static MIDGE_ALWAYS_INLINE int32_t scalar_saturate_int8(int32_t value) {
    return (int8_t)value == value ? value : (value >> 31) ^ INT8_MAX;
}

static MIDGE_ALWAYS_INLINE int32_t scalar_saturate_int16(int32_t value) {
    return (int16_t)value == value ? value : (value >> 31) ^ INT16_MAX;
}

static MIDGE_ALWAYS_INLINE int32_t scalar_add_saturating(int32_t a, int32_t b) {
    const int32_t sum = (int32_t)((uint32_t)a + (uint32_t)b);
    return ((sum ^ a) & (sum ^ b)) < 0 ? (a >> 31) ^ INT32_MAX : sum;
}

#else

static MIDGE_ALWAYS_INLINE int32_t scalar_multiply_high(int32_t a, int32_t b, int32_t start) {
    int32_t result;
    __asm__("smmlar %0, %1, %2, %3" : "=r"(result) : "r"(a), "r"(b), "r"(start));
    return result;
}

static MIDGE_ALWAYS_INLINE int32_t scalar_saturate_int8(int32_t value) {
    int32_t result;
    __asm__("ssat %0, #8, %1" : "=r"(result) : "r"(value));
    return result;
}

static MIDGE_ALWAYS_INLINE int32_t scalar_saturate_int16(int32_t value) {
    int32_t result;
    __asm__("ssat %0, #16, %1" : "=r"(result) : "r"(value));
    return result;
}

static MIDGE_ALWAYS_INLINE int32_t scalar_add_saturating(int32_t a, int32_t b) {
    int32_t result;
    __asm__("qadd %0, %1, %2" : "=r"(result) : "r"(a), "r"(b));
    return result;
}

#endif

// midge_multiply_q31 by a mantissa. As a signed number, twice the mantissa is 2^32 too small, and
// adding `value` to the high half of the product corrects that. So the mantissa must not be 0.
static MIDGE_ALWAYS_INLINE int32_t scalar_multiply_mantissa(int32_t value, int32_t mantissa) {
    return scalar_multiply_high(value, (int32_t)((uint32_t)mantissa * 2), value);
}

// midge_rescale, for an exponent below 0. A mantissa of 0 never has such an exponent. The result is
// within 2^30 of zero.
static MIDGE_ALWAYS_INLINE int32_t scalar_shrink(int32_t value, midge_multiplier multiplier) {
    const int32_t product = scalar_multiply_mantissa(value, multiplier.mantissa);
    const int32_t halves = (product + (product >> 31)) >> ~multiplier.exponent;
    return (halves + 1) >> 1;
}

// midge_rescale, for an exponent of 0 or more.
static MIDGE_ALWAYS_INLINE int32_t scalar_grow(int32_t value, midge_multiplier multiplier) {
    const int32_t shifted = (int32_t)((uint32_t)value << multiplier.exponent);
    value = shifted >> multiplier.exponent == value ? shifted : (value >> 31) ^ INT32_MAX;
    return multiplier.mantissa ? scalar_multiply_mantissa(value, multiplier.mantissa) : 0;
}

static MIDGE_ALWAYS_INLINE int32_t scalar_rescale(int32_t value, midge_multiplier multiplier) {
    return multiplier.exponent < 0 ? scalar_shrink(value, multiplier)
                                   : scalar_grow(value, multiplier);
}

// Rescales a sum, adds the zero point and saturates.
static MIDGE_ALWAYS_INLINE int8_t scalar_to_int8(int32_t sum, midge_multiplier multiplier,
                                                 int32_t zero_point) {
    const int32_t value = multiplier.exponent < 0
                              ? scalar_shrink(sum, multiplier)
                              : scalar_saturate_int16(scalar_grow(sum, multiplier));
    return (int8_t)scalar_saturate_int8(value + zero_point);
}

// midge_rescale_wide, for a value of 32 bits and an exponent below -1.
static MIDGE_ALWAYS_INLINE int32_t scalar_shrink_wide(int32_t value, midge_multiplier multiplier) {
    const uint32_t mantissa = ((uint32_t)multiplier.mantissa + (1 << 15)) >> 16;
    const int32_t factor = (int32_t)(mantissa - (mantissa >> 15));
#if defined(__thumb__) && !defined(__thumb2__)
    const int32_t high = (value >> 16) * factor + ((value & 0xFFFF) * factor >> 16);
#else
    const int32_t high = (int32_t)((int64_t)value * (factor << 16) >> 32);
#endif
    return ((high >> (-2 - multiplier.exponent)) + 1) >> 1;
}

static MIDGE_ALWAYS_INLINE midge_multiplier multiplier_at(const midge_mcu_weights *weights,
                                                          uint32_t channel) {
    return (midge_multiplier){weights->mantissas[channel], weights->exponents[channel]};
}

#endif
