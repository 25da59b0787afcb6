// Loading and storing the elements of a vector, or just the first few.

#ifndef MIDGE_KERNELS_GENERIC_ELEMENTS_H
#define MIDGE_KERNELS_GENERIC_ELEMENTS_H

enum { RESCALER_BYTES = RESCALER_VECTORS * VECTOR_BYTES };

// Cuts `total` elements into pieces of `size`, and runs `statement` for each with `first` and
// `count` set. A shorter last piece has its own copy of the statement, so `count` is a constant in
// the main loop.
#define FOR_PIECES(total, size, statement)                                                         \
    do {                                                                                           \
        size_t first = 0;                                                                          \
        for (; first + (size) <= (total); first += (size)) {                                       \
            const size_t count = (size);                                                           \
            statement;                                                                             \
        }                                                                                          \
        const size_t count = (total) % (size);                                                     \
        if (count) {                                                                               \
            statement;                                                                             \
        }                                                                                          \
    } while (0)

INLINE i32s load_bytes(const void *from, size_t count) {
    return count == VECTOR_BYTES ? i32_load(from) : load_part(from, count);
}

INLINE void store_bytes(void *to, i32s value, size_t count) {
    if (count == VECTOR_BYTES)
        i32_store(to, value);
    else
        store_part(to, value, count);
}

INLINE f32s load_floats(const void *from, size_t count) {
    return f32_from_bits(load_bytes(from, count * sizeof(float)));
}

INLINE void store_floats(void *to, f32s value, size_t count) {
    store_bytes(to, f32_bits(value), count * sizeof(float));
}

INLINE f32s f32_clamp(f32s value, midge_range range) {
    return f32_min(f32_splat(range.max), f32_max(f32_splat(range.min), value));
}

INLINE i32s splat_byte(uint8_t byte) {
    return i32_splat((int32_t)(byte * 0x01010101u));
}

INLINE i32s load_flipped(const uint8_t *from, size_t count, uint8_t flip) {
    return i32_xor(load_bytes(from, count), splat_byte(flip));
}

// A vector of bytes is worked on in four quarters, each widened to a vector of integers.
typedef struct {
    size_t first;
    size_t count; // May be 0.
} quarter;

INLINE quarter quarter_of(size_t count, size_t index) {
    const size_t first = MIDGE_MIN(index * LANES, count);
    return (quarter){first, MIDGE_MIN(count - first, LANES)};
}

INLINE i32s load_unsigned(const uint8_t *from, quarter part, uint8_t flip) {
    return i32_xor(load_widened(from + part.first, part.count), i32_splat(flip));
}

// The vector form of midge_q8_load.
INLINE i32s load_q8(const uint8_t *from, quarter part, midge_q8 format) {
    return i32_sub(load_unsigned(from, part, format.flip), i32_splat(format.zero_point));
}

// Rescales by a multiplier that is the same in all lanes.
INLINE i32s rescale_by(i32s x, midge_multiplier multiplier, const uint8_t *rescaler) {
    return multiplier.exponent < 0 ? rescale(x, rescaler, MIDGE_RESCALE_SIGNED)
                                   : rescale(x, rescaler, MIDGE_RESCALE_GENERAL);
}

#endif
