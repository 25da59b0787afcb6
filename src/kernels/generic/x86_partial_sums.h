// The operations of portable/partial_sums.h, for AVX2 and AVX-512.

#ifndef MIDGE_KERNELS_GENERIC_X86_PARTIAL_SUMS_H
#define MIDGE_KERNELS_GENERIC_X86_PARTIAL_SUMS_H

#define PARTIAL_TILE_ROWS TILE_ROWS
#define PARTIAL_INPUTS_ARE_SIGNED false

typedef i32s partial_sums;

INLINE i32s zero_partial(void) {
    return i32_splat(0);
}

INLINE i32s load_partial_inputs(const void *from) {
    return load_row_word(from);
}

#if DOT_DEPTH == 4
#define PARTIAL_STEPS 1024 // The sums then convert to floats exactly.

INLINE i32s dot_partial(i32s sums, i32s inputs, i32s weights) {
    return in_register(dot(sums, inputs, weights));
}

INLINE i32s total_partial(i32s sums) {
    return sums;
}

#else
#define PARTIAL_STEPS 8 // Each step adds two products of up to 255 * 8 to a 16-bit lane.

INLINE i32s dot_partial(i32s sums, i32s inputs, i32s weights) {
    return in_register(ON_INTEGERS(add_epi16, sums, ON_INTEGERS(maddubs_epi16, inputs, weights)));
}

INLINE i32s total_partial(i32s sums) {
    return ON_INTEGERS(madd_epi16, sums, X86(set1_epi16)(1));
}

#endif

// x86 cannot shift bytes, so this looks the field's nibble up in a table of 16 bytes.
INLINE i32s signed_field(i32s bytes, size_t bits, size_t field) {
    const size_t shift = bits * field;
    const i32s table = bits == 4   ? splat_four(0x03020100, 0x07060504, 0xFBFAF9F8, 0xFFFEFDFC)
                       : shift % 4 ? splat_four(0, 0x01010101, 0xFEFEFEFE, 0xFFFFFFFF)
                                   : splat_four(0xFFFE0100, 0xFFFE0100, 0xFFFE0100, 0xFFFE0100);
    const i32s nibbles = shift < 4 ? bytes : (i32s)((u32s)bytes >> 4);
    return ON_INTEGERS(shuffle_epi8, table, nibbles & i32_splat(0x0F0F0F0F));
}

#endif
