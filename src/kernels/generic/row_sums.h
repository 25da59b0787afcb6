// The kernels that sum rows of bytes or of int16.

#ifndef MIDGE_KERNELS_GENERIC_ROW_SUMS_H
#define MIDGE_KERNELS_GENERIC_ROW_SUMS_H

#include "kernels/generic/elements.h"

// A vector whose first `count` bytes have all their bits set, and whose other bytes are 0.
INLINE i32s mask_of_bytes(size_t count) {
    static const int32_t edge[2 * MIDGE_MAX_LANES] = {-1, -1, -1, -1, -1, -1, -1, -1,
                                                      -1, -1, -1, -1, -1, -1, -1, -1};
    return i32_load((const uint8_t *)(edge + MIDGE_MAX_LANES) - count);
}

// Like load_bytes, but the rest of the vector comes from `filler`.
INLINE i32s load_or_fill(const void *from, size_t count, i32s filler) {
    if (count == VECTOR_BYTES)
        return i32_load(from);
    return i32_xor(load_part(from, count), i32_xor(filler, i32_and(filler, mask_of_bytes(count))));
}

INLINE uint32_t sum_of_lanes(i32s values) {
    uint32_t lanes[LANES], sum = 0;
    i32_store(lanes, values);
    for (size_t i = 0; i < LANES; i++)
        sum += lanes[i];
    return sum;
}

INLINE i32s add_halves(i32s sums, i32s halves) {
    return dot(sums, halves, i32_splat(0x00010001));
}

INLINE i32s add_bytes(i32s sums, i32s bytes) {
    const i32s even = i32_splat(0x00FF00FF);
    return add_halves(
        sums, i32_add(i32_and(bytes, even), i32_and(i32_shift_right(bytes, i32_splat(8)), even)));
}

static void sum_bytes(const uint8_t *input, size_t rows, size_t length, uint8_t flip,
                      uint32_t *sums) {
    const i32s flips = splat_byte(flip);
    for (size_t row = 0; row < rows; row++, input += length) {
        i32s sum = i32_splat(0);
        FOR_PIECES(length, VECTOR_BYTES,
                   sum = add_bytes(sum, i32_xor(load_or_fill(input + first, count, flips), flips)));
        sums[row] = sum_of_lanes(sum);
    }
}

// Adds each int16 once, and then takes the negative ones off twice.
INLINE i32s add_magnitudes(i32s sums, i32s halves) {
    const i32s is_negative = i32_and(i32_shift_right(halves, i32_splat(15)), i32_splat(0x00010001));
    const i32s negatives = dot(i32_splat(0), halves, is_negative);
    return i32_sub(add_halves(sums, halves), i32_add(negatives, negatives));
}

static bool are_rows_within(const midge_gemm *job, int32_t limit) {
    if ((uint64_t)job->runs * job->run_words > INT16_MAX)
        return false;
    const size_t bytes = (size_t)job->run_words * MIDGE_WORD_BYTES;
    for (size_t row = 0; row < job->rows; row++) {
        i32s sum = i32_splat(0);
        for (size_t run = 0; run < job->runs; run++) {
            const uint8_t *elements = job->input + job->row_offsets[row] + job->run_offsets[run];
            FOR_PIECES(bytes, VECTOR_BYTES,
                       sum = add_magnitudes(sum, load_bytes(elements + first, count)));
        }
        if (sum_of_lanes(sum) > (uint32_t)limit)
            return false;
    }
    return true;
}

#endif
