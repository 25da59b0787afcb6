// Four floats that are worked on together: a Helium register, or else four scalar ones.

#ifndef MIDGE_KERNELS_MCU_QUADS_H
#define MIDGE_KERNELS_MCU_QUADS_H

#include "kernels/mcu/kernels.h"

#if MIDGE_MCU_KERNELS == MIDGE_MCU_HELIUM && (__ARM_FEATURE_MVE & 2) // Helium has floats.

#include <arm_mve.h>

typedef float32x4_t midge_quad;

static MIDGE_ALWAYS_INLINE midge_quad quad_of(float value) {
    return vdupq_n_f32(value);
}

static MIDGE_ALWAYS_INLINE midge_quad quad_load(const float *from) {
    return vldrwq_f32(from);
}

static MIDGE_ALWAYS_INLINE void quad_store(float *to, midge_quad values) {
    vstrwq_f32(to, values);
}

static MIDGE_ALWAYS_INLINE midge_quad quad_add_products(midge_quad sums, midge_quad a,
                                                        midge_quad b) {
    return vfmaq_f32(sums, a, b);
}

// Adds the four products to any of the lanes, for a caller that needs only the lanes' total.
static MIDGE_ALWAYS_INLINE midge_quad quad_add_dot(midge_quad sums, midge_quad a, midge_quad b) {
    return vfmaq_f32(sums, a, b);
}

static MIDGE_ALWAYS_INLINE midge_quad quad_add_scaled(midge_quad sums, midge_quad a, float b) {
    return vfmaq_n_f32(sums, a, b);
}

// Adds the bias and clamps. NaN stays NaN.
static MIDGE_ALWAYS_INLINE midge_quad quad_finish(midge_quad sums, midge_quad bias,
                                                  midge_range range) {
    sums = vaddq_f32(sums, bias);
    sums = vdupq_m_n_f32(sums, range.min, vcmpgtq_f32(quad_of(range.min), sums));
    return vdupq_m_n_f32(sums, range.max, vcmpgtq_f32(sums, quad_of(range.max)));
}

#else

// There is no fused multiply-add here: on a Cortex-M4 it takes a cycle more than its two halves.
typedef struct midge_quad {
    float a, b, c, d;
} midge_quad;

static MIDGE_ALWAYS_INLINE midge_quad quad_of(float value) {
    return (midge_quad){value, value, value, value};
}

static MIDGE_ALWAYS_INLINE midge_quad quad_load(const float *from) {
    return (midge_quad){from[0], from[1], from[2], from[3]};
}

static MIDGE_ALWAYS_INLINE void quad_store(float *to, midge_quad values) {
    to[0] = values.a, to[1] = values.b, to[2] = values.c, to[3] = values.d;
}

static MIDGE_ALWAYS_INLINE midge_quad quad_add_products(midge_quad sums, midge_quad x,
                                                        midge_quad y) {
    return (midge_quad){sums.a + x.a * y.a, sums.b + x.b * y.b, sums.c + x.c * y.c,
                        sums.d + x.d * y.d};
}

// One lane takes them all, so that they are added in the order of the reference kernels.
static MIDGE_ALWAYS_INLINE midge_quad quad_add_dot(midge_quad sums, midge_quad x, midge_quad y) {
    sums.a = sums.a + x.a * y.a + x.b * y.b + x.c * y.c + x.d * y.d;
    return sums;
}

static MIDGE_ALWAYS_INLINE midge_quad quad_add_scaled(midge_quad sums, midge_quad x, float y) {
    return quad_add_products(sums, x, quad_of(y));
}

// Adds the bias and clamps. NaN stays NaN.
static MIDGE_ALWAYS_INLINE midge_quad quad_finish(midge_quad sums, midge_quad bias,
                                                  midge_range range) {
    return (midge_quad){
        midge_range_clamp(sums.a + bias.a, range), midge_range_clamp(sums.b + bias.b, range),
        midge_range_clamp(sums.c + bias.c, range), midge_range_clamp(sums.d + bias.d, range)};
}

#endif

#endif
