// The operations of portable/partial_sums.h, for SIMD128. It has no product of bytes, so the even
// and the odd ones are widened, and summed in 32 bits.

#ifndef MIDGE_KERNELS_SIMD128_PARTIAL_SUMS_H
#define MIDGE_KERNELS_SIMD128_PARTIAL_SUMS_H

#define PARTIAL_INPUTS_ARE_SIGNED true
#define PARTIAL_STEPS 1024 // The sums then convert to floats exactly.
#define PARTIAL_TILE_ROWS 3

typedef i32s partial_sums;

INLINE i32s zero_partial(void) {
    return i32_splat(0);
}

INLINE i32s load_partial_inputs(const void *from) {
    return load_row_word(from);
}

INLINE i32s odd_bytes(i32s bytes) {
    return wasm_i16x8_shr(bytes, 8);
}

INLINE i32s even_bytes(i32s bytes) {
    return odd_bytes(wasm_i16x8_shl(bytes, 8));
}

INLINE i32s dot_partial(i32s sums, i32s inputs, i32s weights) {
    return dot(dot(sums, even_bytes(inputs), even_bytes(weights)), odd_bytes(inputs),
               odd_bytes(weights));
}

INLINE i32s total_partial(i32s sums) {
    return sums;
}

// Hosts have no shift of bytes, so this shifts wider lanes and masks them.
INLINE i32s signed_field(i32s bytes, size_t bits, size_t field) {
    const i32s sign = wasm_u8x16_splat((uint8_t)(1 << (bits - 1)));
    const i32s mask = wasm_u8x16_splat((uint8_t)((1 << bits) - 1));
    return wasm_i8x16_sub((wasm_u16x8_shr(bytes, bits * field) & mask) ^ sign, sign);
}

#endif
