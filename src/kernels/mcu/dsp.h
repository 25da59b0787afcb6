// Rescaling with the DSP extension, which processors with Helium have too.

#ifndef MIDGE_KERNELS_MCU_DSP_H
#define MIDGE_KERNELS_MCU_DSP_H

#include "kernels/mcu/scalar.h"

// midge_rescale, for an exponent below 0. SMMLAR reads twice the mantissa as a signed number, which
// is 2^32 too small. Adding `value` to the high half of the product corrects that.
static MIDGE_ALWAYS_INLINE int32_t shrink(int32_t value, midge_multiplier multiplier) {
    int32_t product;
    __asm__("smmlar %0, %1, %2, %1"
            : "=r"(product)
            : "r"(value), "r"((uint32_t)multiplier.mantissa * 2));
    const int32_t halves = (product + (product >> 31)) >> ~multiplier.exponent;
    return (halves + 1) >> 1;
}

// finish_sum, for an exponent below 0. SSAT is in assembly, since GCC's __ssat fails -Wconversion.
static MIDGE_ALWAYS_INLINE int8_t finish_shrinking(uint32_t sum, midge_multiplier multiplier,
                                                   int32_t zero_point) {
    int32_t result = shrink((int32_t)sum, multiplier) + zero_point;
    __asm__("ssat %0, #8, %0" : "+r"(result));
    return (int8_t)result;
}

// finish_sum, for an exponent of 0 or more. That is rare, so it is not inlined into the kernels.
__attribute__((noinline, cold, const)) static int8_t
finish_growing(uint32_t sum, int32_t mantissa, int32_t exponent, int32_t zero_point) {
    return finish_sum(sum, (midge_multiplier){mantissa, exponent}, zero_point);
}

static MIDGE_ALWAYS_INLINE int8_t finish_quickly(uint32_t sum, midge_multiplier multiplier,
                                                 int32_t zero_point) {
    return multiplier.exponent < 0
               ? finish_shrinking(sum, multiplier, zero_point)
               : finish_growing(sum, multiplier.mantissa, multiplier.exponent, zero_point);
}

#endif
