// The vector operations for products of bytes and weights of at most 4 bits. Such products are
// small, so several can be summed in 16 bits, and most instruction sets do that twice as fast. This
// file is also the specification for the others.

#ifndef MIDGE_KERNELS_PORTABLE_PARTIAL_SUMS_H
#define MIDGE_KERNELS_PORTABLE_PARTIAL_SUMS_H

// How many calls of dot_partial cannot overflow, for 4-bit weights. For 2 bits it is 4 times as
// many.
#define PARTIAL_STEPS 16
#define PARTIAL_TILE_ROWS 3
#define PARTIAL_INPUTS_ARE_SIGNED false

// The sums of one vector of columns, in whatever form the instructions leave them.
typedef struct {
    int16_t bytes[VECTOR_BYTES];
} partial_sums;

INLINE partial_sums zero_partial(void) {
    return (partial_sums){{0}};
}

// Loads the four inputs that dot_partial multiplies by each word of weights.
INLINE i32s load_partial_inputs(const void *from) {
    return i32_splat(load_word(from));
}

INLINE partial_sums dot_partial(partial_sums sums, i32s inputs, i32s weights) {
    for (size_t i = 0; i < VECTOR_BYTES; i++)
        sums.bytes[i] = (int16_t)(sums.bytes[i] + byte_at(inputs, i) * (int8_t)byte_at(weights, i));
    return sums;
}

INLINE i32s total_partial(partial_sums sums) {
    RETURN_LANES(i32s, sums.bytes[4 * i] + sums.bytes[4 * i + 1] + sums.bytes[4 * i + 2] +
                           sums.bytes[4 * i + 3]);
}

// Sign-extends one field of each byte to the whole byte. Fields have 2 or 4 bits, and field 0 has
// the lowest.
INLINE i32s signed_field(i32s bytes, size_t bits, size_t field) {
    const int sign = 1 << (bits - 1);
    RETURN_BYTES((uint8_t)(((byte_at(bytes, i) >> bits * field & (2 * sign - 1)) ^ sign) - sign));
}

#endif
