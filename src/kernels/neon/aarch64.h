// The vector operations that 64-bit Arm does in its own way.

#ifndef MIDGE_KERNELS_NEON_AARCH64_H
#define MIDGE_KERNELS_NEON_AARCH64_H

#define PANEL_VECTORS 4
#define PANEL_COLUMNS 16
#define TILE_ROWS 6
#define NARROW_TILE_ROWS 8

INLINE f32s f32_sqrt(f32s a) {
    return vsqrtq_f32(a);
}

#define HAS_FLOOR

INLINE f32s f32_floor(f32s a) {
    return vrndmq_f32(a);
}

INLINE f32s f32_multiply_add(f32s sum, f32s a, f32s b) {
    return vfmaq_f32(sum, a, b);
}

#define HAS_FLOAT16_CASTS

INLINE f32s f32_from_float16(i32s halves) {
    return vcvt_f32_f16(vreinterpret_f16_s32(vget_low_s32(halves)));
}

INLINE i32s f32_to_float16(f32s values) {
    return vcombine_s32(vreinterpret_s32_f16(vcvt_f16_f32(values)), vdup_n_s32(0));
}

// Loads only the first lane, which is all that dot_row_word reads. From plain C, compilers fill the
// other lanes too, with an instruction that competes with the multiplications.
INLINE i32s load_row_word(const void *from) {
    i32s word;
#ifdef __clang__
    __asm__("ldr %s0, %1" : "=w"(word) : "Q"(*(const uint8_t(*)[MIDGE_WORD_BYTES])from));
#else
    // GCC assumes that a load in assembly cannot fault, and would hoist it out of its branch.
    float bits;
    memcpy(&bits, from, sizeof bits);
    __asm__("" : "=w"(word) : "0"(bits));
#endif
    return word;
}

// Gathers the first 16 bits of all four words, followed by their second 16 bits.
INLINE int16x8_t split_words(i32s words) {
    const uint8x16_t order = {0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15};
    return (int16x8_t)vqtbl1q_u8((uint8x16_t)words, order);
}

#if !defined(__clang__) && __GNUC__ < 10 // Older GCC may lack this intrinsic.
#define vld1q_u8_x4(from)                                                                          \
    ((uint8x16x4_t){                                                                               \
        {vld1q_u8(from), vld1q_u8((from) + 16), vld1q_u8((from) + 32), vld1q_u8((from) + 48)}})
#endif

// One instruction looks up 64 entries. TBX leaves a lane unchanged if its index is 64 or more.
INLINE i32s look_up(i32s bytes, const uint8_t *table) {
    uint8x16_t result = vqtbl4q_u8(vld1q_u8_x4(table), (uint8x16_t)bytes);
    UNROLLED
    for (size_t first = 64; first <= UINT8_MAX; first += 64)
        result = vqtbx4q_u8(result, vld1q_u8_x4(table + first),
                            veorq_u8((uint8x16_t)bytes, vdupq_n_u8((uint8_t)first)));
    return (i32s)result;
}

#endif
