// The vector operations that are specific to 32-bit Arm. It has half as many vector registers as
// 64-bit Arm, and its NEON flushes subnormal floats to zero. Division and square root are done a
// lane at a time, since NEON has only estimates, which would change quantised and averaged results.

#ifndef MIDGE_KERNELS_NEON_AARCH32_H
#define MIDGE_KERNELS_NEON_AARCH32_H

#include <math.h>

#define PANEL_VECTORS 2
#define PANEL_COLUMNS 8
#define TILE_ROWS 4
#define NARROW_TILE_ROWS 6

INLINE f32s f32_sqrt(f32s a) {
    return (f32s){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
}

INLINE f32s f32_multiply_add(f32s sum, f32s a, f32s b) {
    return vmlaq_f32(sum, a, b);
}

INLINE i32s load_row_word(const void *from) {
    return vdupq_n_s32(load_word(from));
}

// Gathers the first 16 bits of all four words, followed by their second 16 bits.
INLINE int16x8_t split_words(i32s words) {
    const int16x4x2_t halves =
        vuzp_s16(vget_low_s16((int16x8_t)words), vget_high_s16((int16x8_t)words));
    return vcombine_s16(halves.val[0], halves.val[1]);
}

INLINE i32s look_up(i32s bytes, const uint8_t *table) {
    uint8_t entries[VECTOR_BYTES];
    i32_store(entries, bytes);
    for (size_t i = 0; i < VECTOR_BYTES; i++)
        entries[i] = table[entries[i]];
    return i32_load(entries);
}

#endif
