// NEON's sums of products. The instructions for bytes take both sides as signed.

#ifndef MIDGE_KERNELS_NEON_DOT_H
#define MIDGE_KERNELS_NEON_DOT_H

INLINE i32s in_register(i32s value) {
    return value;
}

#if DOT_DEPTH == 2

INLINE i32s widen_pair(i32s bytes, size_t pair, uint8_t zero_point) {
    const uint16x4_t pairs =
        pair ? vshrn_n_u32((uint32x4_t)bytes, 16) : vmovn_u32((uint32x4_t)bytes);
    return (i32s)vsubl_u8(vreinterpret_u8_u16(pairs), vdup_n_u8(zero_point));
}

INLINE i32s dot(i32s sum, i32s inputs, i32s weights) {
    const int16x8_t a = split_words(inputs), b = split_words(weights);
    return vmlal_s16(vmlal_s16(sum, vget_low_s16(a), vget_low_s16(b)), vget_high_s16(a),
                     vget_high_s16(b));
}

// Every row of a tile calls split_words on the same weights, so compilers compute that only once.
INLINE i32s dot_row_word(i32s sum, i32s word, i32s weights) {
    const int16x4_t a = vget_low_s16((int16x8_t)word);
    const int16x8_t b = split_words(weights);
    return vmlal_lane_s16(vmlal_lane_s16(sum, vget_low_s16(b), a, 0), vget_high_s16(b), a, 1);
}

#else
#define HAS_SIGNED_INPUTS true

INLINE i32s dot(i32s sum, i32s inputs, i32s weights) {
    return vdotq_s32(sum, (int8x16_t)inputs, (int8x16_t)weights);
}

INLINE i32s dot_row_word(i32s sum, i32s word, i32s weights) {
    return vdotq_laneq_s32(sum, (int8x16_t)weights, (int8x16_t)word, 0);
}

#endif

#if STEP_WORDS == 2

INLINE i32s first_halves(i32s a, i32s b) {
    return (i32s)vzip1q_s64((int64x2_t)a, (int64x2_t)b);
}

INLINE i32s second_halves(i32s a, i32s b) {
    return (i32s)vzip2q_s64((int64x2_t)a, (int64x2_t)b);
}

INLINE i32s load_halves(const uint8_t *first, const uint8_t *second) {
    return (i32s)vcombine_u8(vld1_u8(first), vld1_u8(second));
}

INLINE i32s dot_square(i32s sums, i32s rows, i32s columns) {
    return vmmlaq_s32(sums, (int8x16_t)rows, (int8x16_t)columns);
}

#endif

#endif
