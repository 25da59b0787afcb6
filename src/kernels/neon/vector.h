// The vector operations of portable/vector.h, for NEON. aarch64.h and aarch32.h hold the rest.

#ifndef MIDGE_KERNELS_NEON_VECTOR_H
#define MIDGE_KERNELS_NEON_VECTOR_H

#include <arm_neon.h>

#include "kernels/generic/support.h"

#define LANES 4

#ifndef DOT_DEPTH
#define INSTRUCTION_SET "neon"
#define DOT_DEPTH 2
#endif

#include "kernels/generic/builtin_vectors.h"

#ifdef __aarch64__
#include "kernels/neon/aarch64.h"
#else
#include "kernels/neon/aarch32.h"
#endif

#include "kernels/generic/short_vectors.h"

// Floats ------------------------------------------------------------------------------------------

INLINE f32s f32_splat(float value) {
    return vdupq_n_f32(value);
}

INLINE f32s f32_add(f32s a, f32s b) {
    return vaddq_f32(a, b);
}

INLINE f32s f32_sub(f32s a, f32s b) {
    return vsubq_f32(a, b);
}

INLINE f32s f32_multiply(f32s a, f32s b) {
    return vmulq_f32(a, b);
}

INLINE f32s f32_min(f32s a, f32s b) {
    return vminq_f32(a, b);
}

INLINE f32s f32_max(f32s a, f32s b) {
    return vmaxq_f32(a, b);
}

INLINE f32s f32_maximum(f32s a, f32s b) {
    return vmaxq_f32(a, b);
}

INLINE f32s f32_minimum(f32s a, f32s b) {
    return vminq_f32(a, b);
}

INLINE f32s f32_where_less(f32s a, f32s b, f32s then, f32s otherwise) {
    return vbslq_f32(vcltq_f32(a, b), then, otherwise);
}

// fmaxnm would let a signalling NaN through.
INLINE f32s f32_max_number(f32s a, f32s b) {
    return f32_where_less(b, a, a, b);
}

INLINE float f32_total(f32s a) {
    const float32x2_t halves = vadd_f32(vget_low_f32(a), vget_high_f32(a));
    return vget_lane_f32(vpadd_f32(halves, halves), 0);
}

INLINE float f32_greatest(f32s a) {
    const float32x2_t halves = vmax_f32(vget_low_f32(a), vget_high_f32(a));
    return vget_lane_f32(vpmax_f32(halves, halves), 0);
}

// Integers ----------------------------------------------------------------------------------------

INLINE i32s i32_splat(int32_t value) {
    return vdupq_n_s32(value);
}

INLINE i32s i32_min(i32s a, i32s b) {
    return vminq_s32(a, b);
}

INLINE i32s i32_max(i32s a, i32s b) {
    return vmaxq_s32(a, b);
}

INLINE i32s i32_where_less(i32s a, i32s b, i32s then, i32s otherwise) {
    return vbslq_s32(vcltq_s32(a, b), then, otherwise);
}

INLINE i32s i32_where_negative(i32s test, i32s then, i32s otherwise) {
    return vbslq_s32((uint32x4_t)vshrq_n_s32(test, 31), then, otherwise);
}

INLINE bool i32_any_negative(i32s a) {
    const int32x2_t halves = vorr_s32(vget_low_s32(a), vget_high_s32(a));
    return vget_lane_s32(vpmin_s32(halves, halves), 0) < 0;
}

INLINE int32_t i32_total(i32s a) {
    const int32x2_t halves = vadd_s32(vget_low_s32(a), vget_high_s32(a));
    return vget_lane_s32(vpadd_s32(halves, halves), 0);
}

INLINE uint32_t i32_less_bits(i32s a, i32s b) {
    return (uint32_t)i32_total((i32s)vcltq_s32(a, b) & (i32s){1, 2, 4, 8});
}

INLINE void transpose(i32s rows[LANES]) {
    const int32x4x2_t even = vzipq_s32(rows[0], rows[2]), odd = vzipq_s32(rows[1], rows[3]);
    const int32x4x2_t low = vzipq_s32(even.val[0], odd.val[0]);
    const int32x4x2_t high = vzipq_s32(even.val[1], odd.val[1]);
    rows[0] = low.val[0];
    rows[1] = low.val[1];
    rows[2] = high.val[0];
    rows[3] = high.val[1];
}

#include "kernels/neon/dot.h"

// Bytes -------------------------------------------------------------------------------------------

INLINE i32s bytes_min(i32s a, i32s b) {
    return (i32s)vminq_u8((uint8x16_t)a, (uint8x16_t)b);
}

INLINE i32s bytes_max(i32s a, i32s b) {
    return (i32s)vmaxq_u8((uint8x16_t)a, (uint8x16_t)b);
}

INLINE i32s second_half(i32s bytes) {
    return vextq_s32(bytes, bytes, LANES / 2);
}

INLINE i32s add_all_bytes(i32s sums, i32s bytes) {
    return (i32s)vpadalq_u16((uint32x4_t)sums, vpaddlq_u8((uint8x16_t)bytes));
}

INLINE i32s widen_int16s(i32s elements) {
    return vmovl_s16(vget_low_s16((int16x8_t)elements));
}

INLINE i32s widen_to_16(i32s bytes) {
    return (i32s)vmovl_u8(vget_low_u8((uint8x16_t)bytes));
}

INLINE i32s load_widened(const void *from, size_t count) {
    const i32s bytes = count == LANES ? load_row_word(from) : load_part(from, count % LANES);
    return (i32s)vmovl_u16(vget_low_u16((uint16x8_t)widen_to_16(bytes)));
}

INLINE void interleave_vectors(const i32s *rows, i32s words[4]) {
    uint8x16_t bytes[4] = {{0}};
    UNROLLED
    for (size_t row = 0; row < DOT_DEPTH; row++)
        bytes[row * (4 / DOT_DEPTH)] = (uint8x16_t)rows[row];
    const uint8x16x2_t even = vzipq_u8(bytes[0], bytes[2]), odd = vzipq_u8(bytes[1], bytes[3]);
    UNROLLED
    for (size_t half = 0; half < 2; half++) {
        const uint8x16x2_t zipped = vzipq_u8(even.val[half], odd.val[half]);
        words[2 * half] = (i32s)zipped.val[0];
        words[2 * half + 1] = (i32s)zipped.val[1];
    }
}

INLINE uint8x8_t narrow_pair(i32s first, i32s second, midge_q8 format) {
    const int16x8_t values = vcombine_s16(vqmovn_s32(first), vqmovn_s32(second));
    return vqmovun_s16(vqaddq_s16(values, vdupq_n_s16(format.zero_point)));
}

INLINE i32s narrow(const i32s values[4], midge_q8 format) {
    uint8x16_t bytes = vcombine_u8(narrow_pair(values[0], values[1], format),
                                   narrow_pair(values[2], values[3], format));
    bytes = vminq_u8(vmaxq_u8(bytes, vdupq_n_u8(format.min)), vdupq_n_u8(format.max));
    return (i32s)veorq_u8(bytes, vdupq_n_u8(format.flip));
}

INLINE i32s zip_bytes(i32s a, i32s b, size_t half) {
    return (i32s)vzipq_u8((uint8x16_t)a, (uint8x16_t)b).val[half];
}

INLINE i32s i16_zip(i32s a, i32s b, size_t half) {
    return (i32s)vzipq_u16((uint16x8_t)a, (uint16x8_t)b).val[half];
}

INLINE i32s narrow_zipped(const i32s values[4], midge_q8 format) {
    return narrow(values, format);
}

// Rescaling ---------------------------------------------------------------------------------------

// The vectors of a rescaler. NEON shifts right by negative amounts.
enum { MANTISSAS, RIGHT_SHIFTS, LEFT_SHIFTS, RESCALER_VECTORS };

INLINE void store_rescaler(i32s mantissas, i32s exponents, uint8_t *rescaler) {
    i32_store(rescaler + (size_t)MANTISSAS * VECTOR_BYTES, mantissas);
    i32_store(rescaler + (size_t)RIGHT_SHIFTS * VECTOR_BYTES, vminq_s32(exponents, i32_splat(0)));
    i32_store(rescaler + (size_t)LEFT_SHIFTS * VECTOR_BYTES, vmaxq_s32(exponents, i32_splat(0)));
}

static inline void pack_rescaler(const midge_multiplier *multipliers, uint8_t *rescaler) {
    const int32x4x2_t fields = vuzpq_s32(i32_load(multipliers), i32_load(multipliers + LANES / 2));
    store_rescaler(fields.val[0], fields.val[1], rescaler);
}

INLINE void splat_rescaler(midge_multiplier multiplier, uint8_t *rescaler) {
    store_rescaler(i32_splat(multiplier.mantissa), i32_splat(multiplier.exponent), rescaler);
}

INLINE i32s rescale(i32s x, const uint8_t *rescaler, midge_rescaling rescaling) {
    const i32s right = i32_load(rescaler + (size_t)RIGHT_SHIFTS * VECTOR_BYTES);
    if (rescaling == MIDGE_RESCALE_GENERAL)
        x = vqshlq_s32(x, i32_load(rescaler + (size_t)LEFT_SHIFTS * VECTOR_BYTES));
    x = vqrdmulhq_s32(x, i32_load(rescaler + (size_t)MANTISSAS * VECTOR_BYTES));
    // The shift rounds ties up. Subtracting 1 from negative values first rounds them away from 0.
    if (rescaling != MIDGE_RESCALE_RECTIFIED)
        x = vsraq_n_s32(x, rescaling == MIDGE_RESCALE_GENERAL ? x & right : x, 31);
    return vrshlq_s32(x, right);
}

#endif
