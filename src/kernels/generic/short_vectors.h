// Loading and storing part of a vector, for instruction sets that have 16 bytes and no masks.

#ifndef MIDGE_KERNELS_GENERIC_SHORT_VECTORS_H
#define MIDGE_KERNELS_GENERIC_SHORT_VECTORS_H

// Builds the vector in registers. Loading it from a buffer would stall until the pieces were
// stored.
INLINE i32s load_part(const void *from, size_t bytes) {
    if (bytes == VECTOR_BYTES)
        return i32_load(from);
    const uint8_t *rest = (const uint8_t *)from + (bytes & 8);
    uint64_t whole = 0, part = 0;
    if (bytes & 8)
        memcpy(&whole, from, sizeof whole);
    if (bytes & 1)
        part = rest[bytes & 6];
    if (bytes & 2)
        part = part << 16 | (uint64_t)rest[(bytes & 4) + 1] << 8 | rest[bytes & 4];
    if (bytes & 4)
        part = part << 32 | (uint32_t)load_word(rest);
    typedef uint64_t u64s __attribute__((vector_size(VECTOR_BYTES)));
    return (i32s)(u64s){bytes & 8 ? whole : part, bytes & 8 ? part : 0};
}

INLINE void store_part(void *to, i32s value, size_t bytes) {
    if (bytes == VECTOR_BYTES) {
        i32_store(to, value);
        return;
    }
    uint8_t whole[VECTOR_BYTES];
    i32_store(whole, value);
    copy_short(to, whole, bytes, VECTOR_BYTES);
}

INLINE void store_quarter(void *to, i32s value, size_t quarter, size_t bytes) {
    const int32_t word = value[quarter];
    copy_short(to, &word, bytes, sizeof word);
}

#endif
