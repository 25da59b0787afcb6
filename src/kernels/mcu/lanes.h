// A few int32 values that are worked on together: four with Helium, and otherwise one. Element-wise
// kernels are written once, on these. They may also use C's operators, with a `lanes` or an int32
// on the right.
//
// Loads and stores take the number of elements that are left in the array, and touch no others.

#ifndef MIDGE_KERNELS_MCU_LANES_H
#define MIDGE_KERNELS_MCU_LANES_H

#include "kernels/mcu/scalar.h"

#if MIDGE_MCU_KERNELS != MIDGE_MCU_HELIUM

enum { MIDGE_MCU_LANES = 1 };
typedef int32_t midge_lanes;

#define MIDGE_LANES_LOAD(type, from, left) ((void)(left), (int32_t) * (from))
#define MIDGE_LANES_STORE(type, to, left, values) ((void)(left), *(to) = (type)(values))

static MIDGE_ALWAYS_INLINE midge_lanes lanes_of(int32_t value) {
    return value;
}

static MIDGE_ALWAYS_INLINE midge_lanes lanes_clamp(midge_lanes values, int32_t min, int32_t max) {
    return scalar_clamp(values, min, max);
}

static MIDGE_ALWAYS_INLINE midge_lanes lanes_saturate_int8(midge_lanes values) {
    return scalar_saturate_int8(values);
}

static MIDGE_ALWAYS_INLINE midge_lanes lanes_saturate_int16(midge_lanes values) {
    return scalar_saturate_int16(values);
}

static MIDGE_ALWAYS_INLINE midge_lanes lanes_add_saturating(midge_lanes a, midge_lanes b) {
    return scalar_add_saturating(a, b);
}

// midge_rescale.
static MIDGE_ALWAYS_INLINE midge_lanes lanes_rescale(midge_lanes values,
                                                     midge_multiplier multiplier) {
    return scalar_rescale(values, multiplier);
}

// midge_rescale, with a multiplier for each lane.
static MIDGE_ALWAYS_INLINE midge_lanes lanes_rescale_each(midge_lanes values, midge_lanes mantissas,
                                                          midge_lanes exponents) {
    return scalar_rescale(values, (midge_multiplier){mantissas, exponents});
}

#else

#include <arm_mve.h>

enum { MIDGE_MCU_LANES = 4 };
typedef int32x4_t midge_lanes;

#define MIDGE_LOAD_int8_t vldrbq_z_s32
#define MIDGE_LOAD_int16_t vldrhq_z_s32
#define MIDGE_LOAD_int32_t vldrwq_z_s32
#define MIDGE_STORE_int8_t vstrbq_p_s32
#define MIDGE_STORE_int16_t vstrhq_p_s32
#define MIDGE_STORE_int32_t vstrwq_p_s32
#define MIDGE_LANES_LOAD(type, from, left) MIDGE_LOAD_##type(from, vctp32q(left))
#define MIDGE_LANES_STORE(type, to, left, values) MIDGE_STORE_##type(to, values, vctp32q(left))

static MIDGE_ALWAYS_INLINE midge_lanes lanes_of(int32_t value) {
    return vdupq_n_s32(value);
}

static MIDGE_ALWAYS_INLINE midge_lanes lanes_clamp(midge_lanes values, int32_t min, int32_t max) {
    return vminq_s32(vmaxq_s32(values, vdupq_n_s32(min)), vdupq_n_s32(max));
}

static MIDGE_ALWAYS_INLINE midge_lanes lanes_saturate_int8(midge_lanes values) {
    return vshrq_n_s32(vqshlq_n_s32(values, 24), 24);
}

static MIDGE_ALWAYS_INLINE midge_lanes lanes_saturate_int16(midge_lanes values) {
    return vshrq_n_s32(vqshlq_n_s32(values, 16), 16);
}

static MIDGE_ALWAYS_INLINE midge_lanes lanes_add_saturating(midge_lanes a, midge_lanes b) {
    return vqaddq_s32(a, b);
}

// VRSHL rounds ties up. Subtracting 1 from negative values first rounds ties away from zero.
static MIDGE_ALWAYS_INLINE midge_lanes lanes_rescale(midge_lanes values,
                                                     midge_multiplier multiplier) {
    if (multiplier.exponent >= 0)
        return vqrdmulhq_n_s32(vqshlq_r_s32(values, multiplier.exponent), multiplier.mantissa);
    values = vqrdmulhq_n_s32(values, multiplier.mantissa);
    return vrshlq_n_s32(vaddq_s32(values, vshrq_n_s32(values, 31)), multiplier.exponent);
}

static MIDGE_ALWAYS_INLINE midge_lanes lanes_rescale_each(midge_lanes values, midge_lanes mantissas,
                                                          midge_lanes exponents) {
    const int32x4_t right = vminq_s32(exponents, vdupq_n_s32(0));
    values = vqrdmulhq_s32(vqshlq_s32(values, vsubq_s32(exponents, right)), mantissas);
    return vrshlq_s32(vaddq_s32(values, vshrq_n_s32(vandq_s32(values, right), 31)), right);
}

#endif

// A loop in which `i` is the first element of each group of lanes. `count` is at least 1.
#define MIDGE_FOR_LANES(i, count)                                                                  \
    for (uint32_t i = 0, more = 1; more; (i) += MIDGE_MCU_LANES, more = (i) < (count))

// Adds a zero point to rescaled values, and saturates.
static MIDGE_ALWAYS_INLINE midge_lanes lanes_to_int8(midge_lanes values, int32_t zero_point) {
    return lanes_saturate_int8(lanes_add_saturating(values, lanes_of(zero_point)));
}

#endif
