// The operations of portable/partial_sums.h, for NEON.

#ifndef MIDGE_KERNELS_NEON_PARTIAL_SUMS_H
#define MIDGE_KERNELS_NEON_PARTIAL_SUMS_H

#define PARTIAL_INPUTS_ARE_SIGNED true

#if DOT_DEPTH == 4
#define PARTIAL_STEPS 1024 // The sums then convert to floats exactly.
#define PARTIAL_TILE_ROWS TILE_ROWS

typedef i32s partial_sums;

INLINE i32s zero_partial(void) {
    return i32_splat(0);
}

INLINE i32s load_partial_inputs(const void *from) {
    return load_row_word(from);
}

INLINE i32s dot_partial(i32s sums, i32s inputs, i32s weights) {
    return dot_row_word(sums, inputs, weights);
}

INLINE i32s total_partial(i32s sums) {
    return sums;
}

#else
#define PARTIAL_STEPS 16 // Each step adds one product of up to 128 * 8 to a 16-bit lane.
#define PARTIAL_TILE_ROWS 3

typedef struct {
    int16x8_t low;
    int16x8_t high;
} partial_sums;

INLINE partial_sums zero_partial(void) {
    return (partial_sums){vdupq_n_s16(0), vdupq_n_s16(0)};
}

INLINE i32s load_partial_inputs(const void *from) {
    return i32_splat(load_word(from));
}

INLINE partial_sums dot_partial(partial_sums sums, i32s inputs, i32s weights) {
    const int8x16_t a = (int8x16_t)inputs, b = (int8x16_t)weights;
    return (partial_sums){vmlal_s8(sums.low, vget_low_s8(a), vget_low_s8(b)),
                          vmlal_s8(sums.high, vget_high_s8(a), vget_high_s8(b))};
}

INLINE i32s total_partial(partial_sums sums) {
    const int32x4_t low = vpaddlq_s16(sums.low), high = vpaddlq_s16(sums.high);
    return vcombine_s32(vpadd_s32(vget_low_s32(low), vget_high_s32(low)),
                        vpadd_s32(vget_low_s32(high), vget_high_s32(high)));
}

#endif

INLINE i32s signed_field(i32s bytes, size_t bits, size_t field) {
    typedef int8_t i8s __attribute__((vector_size(VECTOR_BYTES)));
    typedef uint8_t u8s __attribute__((vector_size(VECTOR_BYTES)));
    const u8s at_top = (u8s)bytes << (u8s)vdupq_n_u8((uint8_t)(8 - bits * (field + 1)));
    return (i32s)((i8s)at_top >> (i8s)vdupq_n_u8((uint8_t)(8 - bits)));
}

#endif
