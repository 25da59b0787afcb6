// The kernels that sum rows of bytes or of int16.

#ifndef MIDGE_KERNELS_GENERIC_ROW_SUMS_H
#define MIDGE_KERNELS_GENERIC_ROW_SUMS_H

#include "kernels/generic/tails.h"

// Like load_bytes, but the rest of the vector comes from `filler`.
INLINE i32s load_or_fill(const void *from, size_t count, i32s filler) {
    if (count == VECTOR_BYTES)
        return i32_load(from);
    return blend_bits(mask_of_bytes(count), load_part(from, count), filler);
}

// Like i32_total, but the sum may pass INT32_MAX, and wraps around.
INLINE uint32_t sum_of_lanes(i32s values) {
    uint32_t lanes[LANES], sum = 0;
    i32_store(lanes, values);
    for (size_t i = 0; i < LANES; i++)
        sum += lanes[i];
    return sum;
}

INLINE i32s add_bytes(bool has_factors, const midge_byte_rows *job, const uint8_t *row,
                      size_t first, size_t count, i32s sums) {
    const i32s flips = splat_byte(job->flip), low_bytes = i32_splat(0x00FF00FF);
    const i32s bytes = i32_xor(load_or_fill(row + first, count, flips), flips);
    if (!has_factors)
        return add_all_bytes(sums, bytes);
    const i32s even = i32_and(bytes, low_bytes);
    const i32s odd = i32_and(i32_shift_right(bytes, i32_splat(8)), low_bytes);
    return dot(dot(sums, even, i32_load(job->factors[0] + first / 2)), odd,
               i32_load(job->factors[1] + first / 2));
}

INLINE void sum_one_row(bool has_factors, const midge_byte_rows *job, size_t row) {
    const uint8_t *bytes = job->input + row * job->length;
    i32s sum = i32_splat(0);
    FOR_PIECES(job->length, VECTOR_BYTES,
               sum = add_bytes(has_factors, job, bytes, first, count, sum));
    job->sums[row] = sum_of_lanes(sum);
}

INLINE void add_to_rows(bool has_factors, const midge_byte_rows *job, const uint8_t *bytes,
                        size_t first, size_t count, i32s *sums) {
    UNROLLED
    for (size_t i = 0; i < LANES; i++, bytes = as_computed(bytes + job->length))
        sums[i] = add_bytes(has_factors, job, bytes, first, count, sums[i]);
}

// Sums LANES rows. Transposing their sums costs less than adding the lanes of each.
INLINE void sum_vector_of_rows(bool has_factors, const midge_byte_rows *job, size_t row) {
    i32s sums[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        sums[i] = i32_splat(0);
    FOR_PIECES(job->length, VECTOR_BYTES,
               add_to_rows(has_factors, job, job->input + row * job->length, first, count, sums));
    transpose(sums);
    UNROLLED
    for (size_t i = 1; i < LANES; i++)
        sums[0] = i32_add(sums[0], sums[i]);
    i32_store(job->sums + row, sums[0]);
}

INLINE void sum_all_rows(bool has_factors, const midge_byte_rows job) {
    size_t row = 0;
    for (; row + LANES <= job.rows; row += LANES)
        sum_vector_of_rows(has_factors, &job, row);
    for (; row < job.rows; row++)
        sum_one_row(has_factors, &job, row);
}

static void sum_bytes(const midge_byte_rows *job) {
    if (job->factors[0])
        sum_all_rows(true, *job);
    else
        sum_all_rows(false, *job);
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
