// Ways to handle the last few elements of a row with whole vectors, because loading or storing part
// of one is slow on most instruction sets.

#ifndef MIDGE_KERNELS_GENERIC_TAILS_H
#define MIDGE_KERNELS_GENERIC_TAILS_H

#include "kernels/generic/elements.h"

// Put before a loop that is not worth the code that unrolling it would take.
#if defined(__clang__)
#define NOT_UNROLLED _Pragma("nounroll")
#elif defined(__GNUC__) && __GNUC__ >= 8
#define NOT_UNROLLED _Pragma("GCC unroll 1")
#else
#define NOT_UNROLLED
#endif

// Like FOR_PIECES, for a `total` of at least `size`. All the pieces are whole, since the last one
// overlaps the one before.
#define FOR_OVERLAPPING_PIECES(total, size, statement)                                             \
    for (size_t unmoved = 0; unmoved < (total); unmoved += (size)) {                               \
        const size_t first = MIDGE_MIN(unmoved, (total) - (size));                                 \
        statement;                                                                                 \
    }

// Loads `whole` bytes if the array has that many before its `end`, and otherwise `needed` bytes.
INLINE i32s load_before(const uint8_t *end, const uint8_t *from, size_t whole, size_t needed) {
    return (size_t)(end - from) >= whole ? load_bytes(from, whole) : load_part(from, needed);
}

// A vector whose first `count` bytes have all their bits set. The others are 0.
INLINE i32s mask_of_bytes(size_t count) {
    static const int64_t halves[2][MIDGE_MAX_LANES / 2] = {{-1, -1, -1, -1, -1, -1, -1, -1}};
    return i32_load((const uint8_t *)halves + sizeof halves[0] - count);
}

// Takes the bits of `then` where the mask has a 1.
INLINE i32s blend_bits(i32s mask, i32s then, i32s otherwise) {
    return i32_xor(i32_and(i32_xor(then, otherwise), mask), otherwise);
}

#endif
