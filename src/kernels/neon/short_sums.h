// The operations of generic/x86_short_sums.h, for 64-bit Arm without a dot product.

#ifndef MIDGE_KERNELS_NEON_SHORT_SUMS_H
#define MIDGE_KERNELS_NEON_SHORT_SUMS_H

typedef int16x8_t i16s;

// SMLAL needs both sides to be signed, so add_pair_products subtracts 128 from the weights.
enum { WEIGHT_OFFSET = 128 };

// These count the loads, stores and shuffles too, since an in-order core pays for each of them.
enum { SHORT_STEP_COST = 5, STRETCH_COST = 3, CENTRE_STEP_COST = 12, OUTLIER_COST = 8 };

INLINE i32s saturate_to_bytes(i32s first, i32s second) {
    return (i32s)vqmovn_high_s16(vqmovn_s16((int16x8_t)first), (int16x8_t)second);
}

INLINE i32s pair_sums(i32s bytes) {
    return (i32s)vpaddlq_s8((int8x16_t)bytes);
}

// vabdq_s8 gives 128 for -128, as an unsigned byte.
INLINE i32s pair_magnitudes(i32s bytes) {
    return (i32s)vpaddlq_u8((uint8x16_t)vabdq_s8((int8x16_t)bytes, vdupq_n_s8(0)));
}

INLINE i32s pair_squares(i32s bytes) {
    const int8x16_t all = (int8x16_t)bytes;
    return (i32s)vpaddq_s16(vmull_s8(vget_low_s8(all), vget_low_s8(all)), vmull_high_s8(all, all));
}

INLINE i32s u16_add_saturating(i32s a, i32s b) {
    return (i32s)vqaddq_u16((uint16x8_t)a, (uint16x8_t)b);
}

INLINE uint64_t true_pairs(i32s comparison) {
    const uint16x8_t bits = {1, 1 << 2, 1 << 4, 1 << 6, 1 << 8, 1 << 10, 1 << 12, 1 << 14};
    return vaddvq_u16((uint16x8_t)comparison & bits);
}

// Gathers the first byte of every pair, followed by their second bytes.
INLINE int8x16_t split_pairs(i32s bytes) {
    const uint8x16_t order = {0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15};
    return vqtbl1q_s8((int8x16_t)bytes, order);
}

// A tile uses each vector of weights and of inputs several times, and compilers split it only once.
INLINE i16s add_pair_products(i16s sums, i32s weights, i32s inputs) {
    const int8x16_t a = split_pairs(inputs), b = split_pairs(weights) ^ vdupq_n_s8(INT8_MIN);
    return vmlal_high_s8(vmlal_s8(sums, vget_low_s8(a), vget_low_s8(b)), a, b);
}

INLINE i32s add_halves(i32s sums, i16s halves) {
    return vpadalq_s16(sums, halves);
}

#endif
