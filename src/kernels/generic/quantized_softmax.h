// The kernels of 8-bit and 16-bit softmax.

#ifndef MIDGE_KERNELS_GENERIC_QUANTIZED_SOFTMAX_H
#define MIDGE_KERNELS_GENERIC_QUANTIZED_SOFTMAX_H

#include "kernels/generic/row_sums.h"

// Each lane must be exact as a float.
INLINE int32_t greatest_lane(i32s values) {
    return (int32_t)f32_greatest(f32_from_i32(values));
}

// 8 bits ------------------------------------------------------------------------------------------
//
// A row's last vector overlaps the one before it, because AVX2 and NEON are slow on part of one.

static uint8_t greatest_byte(const uint8_t *input, size_t length, uint8_t flip) {
    const size_t count = MIDGE_MIN(length, VECTOR_BYTES), last = length - count;
    i32s most = i32_xor(load_or_fill(input + last, count, splat_byte(flip)), splat_byte(flip));
    for (size_t first = 0; first < last; first += VECTOR_BYTES)
        most = bytes_max(most, load_flipped(input + first, VECTOR_BYTES, flip));
    most = bytes_max(most, i32_shift_right(most, i32_splat(16)));
    most = bytes_max(most, i32_shift_right(most, i32_splat(8)));
    return (uint8_t)greatest_lane(i32_and(most, i32_splat(UINT8_MAX)));
}

#ifdef HAS_LOOK_UP_HALVES

// Lanes past `count` get the distance 0.
INLINE i32s add_terms(i32s sum, const midge_softmax_shares *row, size_t first, size_t count,
                      const midge_softmax_terms *terms) {
    const i32s flips = splat_byte(row->flip), greatest = splat_byte(row->greatest);
    const i32s distances =
        i32_sub(greatest,
                i32_xor(load_or_fill(row->input + first, count, i32_xor(greatest, flips)), flips));
    UNROLLED
    for (int32_t shift = 0; shift <= 8; shift += 8) {
        const i32s indices = i32_shift_right(distances, i32_splat(shift));
        sum = add_halves(sum, look_up_halves(indices, terms->low_bits, MIDGE_DISTANCES));
        sum = dot(sum, look_up_halves(indices, terms->high_bits, MIDGE_DISTANCES),
                  i32_splat(0x00010001 << MIDGE_LOW_TERM_BITS));
    }
    return sum;
}

static uint64_t sum_terms(const midge_softmax_shares *row, const midge_softmax_terms *terms) {
    enum { MOST_TERMS = 1 << 12 }; // The sum of this many fits 32 bits.
    uint64_t total = 0;
    for (size_t done = 0; done < row->length; done += MOST_TERMS) {
        const size_t length = MIDGE_MIN(row->length - done, MOST_TERMS);
        i32s sum = i32_splat(0);
        FOR_PIECES(length, VECTOR_BYTES, sum = add_terms(sum, row, done + first, count, terms));
        total += sum_of_lanes(sum);
    }
    const size_t unused_lanes = midge_round_up(row->length, VECTOR_BYTES) - row->length;
    return total - unused_lanes * terms->reversed[UINT8_MAX];
}

#else

// Scalar loads are faster than a gather. as_computed keeps compilers from imitating one.
INLINE uint64_t sum_scalars(const uint64_t *terms, const uint8_t *input, size_t length,
                            bool is_signed) {
    enum { UNROLLING = 8 };
    uint64_t sums[2] = {0};
    for (; length >= UNROLLING; length -= UNROLLING, input = as_computed(input + UNROLLING)) {
        UNROLLED
        for (size_t i = 0; i < UNROLLING; i++)
            sums[i % 2] += terms[is_signed ? (int8_t)input[i] : input[i]];
    }
    for (; length; length--, input = as_computed(input + 1))
        sums[0] += terms[is_signed ? (int8_t)*input : *input];
    return sums[0] + sums[1];
}

static uint64_t sum_terms(const midge_softmax_shares *row, const midge_softmax_terms *terms) {
    const size_t start = (size_t)(UINT8_MAX - row->greatest);
    if (!row->flip)
        return sum_scalars(terms->reversed + start, row->input, row->length, false);
    // An int8 is 128 less than its flipped byte.
    return sum_scalars(terms->reversed + start - INT8_MIN, row->input, row->length, true);
}

#endif

// Writes the output for each of the 256 distances.
INLINE void tabulate_shares(const midge_softmax_shares *job, uint8_t *shares) {
    uint8_t rescaler[RESCALER_BYTES];
    splat_rescaler(job->multiplier, rescaler);
    UNROLLED
    for (size_t first = 0; first <= UINT8_MAX; first += VECTOR_BYTES)
        i32_store(shares + first, splat_byte(midge_q8_store(0, job->format)));
    for (size_t first = 0; first < job->distances; first += VECTOR_BYTES) {
        i32s values[4];
        UNROLLED
        for (size_t i = 0; i < 4; i++)
            values[i] = rescale(i32_load(job->weights + first + i * LANES), rescaler,
                                MIDGE_RESCALE_RECTIFIED);
        i32_store(shares + first, narrow(values, job->format));
    }
}

// No byte of the row exceeds the greatest, so subtracting whole words borrows nothing.
INLINE i32s look_up_shares(const midge_softmax_shares *job, const uint8_t *shares, size_t first,
                           size_t count) {
    return look_up(
        i32_sub(splat_byte(job->greatest), load_flipped(job->input + first, count, job->flip)),
        shares);
}

static void share_q8(const midge_softmax_shares *shared_job) {
    const midge_softmax_shares job = *shared_job;
    _Alignas(VECTOR_BYTES) uint8_t shares[UINT8_MAX + 1];
    tabulate_shares(&job, shares);
    const size_t count = MIDGE_MIN(job.length, VECTOR_BYTES), last = job.length - count;
    const i32s end = look_up_shares(&job, shares, last, count);
    for (size_t first = 0; first < last; first += VECTOR_BYTES)
        i32_store(job.output + first, look_up_shares(&job, shares, first, VECTOR_BYTES));
    store_bytes(job.output + last, end, count);
}

// 8 bits, with a row in each lane -----------------------------------------------------------------

// The vector form of midge_multiply_q31.
INLINE i32s multiply_q31(i32s a, i32s b) {
    const longs rounding = longs_from_halves(i32_splat(INT32_MIN), i32_splat(0));
    return longs_high_halves(longs_multiply_add(longs_multiply_add(rounding, a, b), a, b));
}

// Like midge_shift_right_rounding, for values that are not negative and shifts of at least 1.
INLINE i32s shift_right_rounding(i32s value, i32s shift) {
    const i32s one = i32_splat(1);
    return i32_shift_right(i32_add(i32_shift_right(value, i32_sub(shift, one)), one), one);
}

// The vector form of midge_reciprocal_of_one_plus_q31. Only its last doubling can saturate.
INLINE i32s reciprocal_of_one_plus(i32s x) {
    const i32s d = i32_add(i32_shift_right(x, i32_splat(1)), i32_splat(1 << 30));
    i32s estimate = i32_add(i32_splat(1515870810), multiply_q31(d, i32_splat(-1010580540)));
    UNROLLED
    for (int round = 0; round < 3; round++) {
        const i32s shortfall = i32_sub(i32_splat(1 << 29), multiply_q31(d, estimate));
        estimate =
            i32_add(estimate, i32_shift_left(multiply_q31(estimate, shortfall), i32_splat(2)));
    }
    return i32_add(estimate, i32_min(estimate, i32_sub(i32_splat(INT32_MAX), estimate)));
}

// Computes the shares of one vector of columns, from column `first` on.
INLINE void share_columns(const midge_softmax_columns *job, size_t first, i32s (*shares)[4],
                          size_t vector) {
    enum { SUM_BITS = 19, FLOAT_BIAS = 127, FLOAT_FRACTION_BITS = 23 };
    const quarter part = {first, LANES};
    const uint8_t inverse = (uint8_t)~job->flip;
    i32s least = i32_splat(UINT8_MAX), sum = i32_splat(0);
    for (size_t i = 0; i < job->length; i++)
        least = i32_min(least, load_unsigned(job->elements[i], part, inverse));
    for (size_t i = 0; i < job->length; i++) {
        const i32s distance = i32_sub(load_unsigned(job->elements[i], part, inverse), least);
        shares[i][vector] =
            gather_neighbours((const void *)job->weights, i32_add(distance, distance));
        sum = i32_add(sum, shift_right_rounding(shares[i][vector], i32_splat(31 - SUM_BITS)));
    }
    // So short a sum is exact as a float, whose exponent is then the position of its top bit.
    const i32s top_bit =
        i32_sub(i32_shift_right(f32_bits(f32_from_i32(sum)), i32_splat(FLOAT_FRACTION_BITS)),
                i32_splat(FLOAT_BIAS));
    const i32s reciprocal = reciprocal_of_one_plus(
        i32_and(i32_shift_left(sum, i32_sub(i32_splat(31), top_bit)), i32_splat(INT32_MAX)));
    const i32s shift = i32_add(top_bit, i32_splat(31 - 8 - SUM_BITS));
    for (size_t i = 0; i < job->length; i++)
        shares[i][vector] =
            shift_right_rounding(multiply_q31(reciprocal, shares[i][vector]), shift);
}

static void softmax_columns_q8(const midge_softmax_columns *shared_job) {
    const midge_softmax_columns job = *shared_job;
    i32s shares[MIDGE_MAX_SHORT_SOFTMAX][4];
    for (size_t first = 0; first < job.columns; first += VECTOR_BYTES) {
        for (size_t vector = 0; vector < 4; vector++)
            share_columns(&job, first + vector * LANES, shares, vector);
        for (size_t i = 0; i < job.length; i++)
            i32_store(job.elements[i] + first, narrow(shares[i], job.format));
    }
}

// 16 bits -----------------------------------------------------------------------------------------
//
// A vector of int16 is worked on as the low halves of its words, and then the high halves.

enum { HALVES = 2 * LANES };

INLINE i32s halves_at(i32s words, size_t half) {
    return i32_shift_right(half ? words : i32_shift_left(words, i32_splat(16)), i32_splat(16));
}

// Neither input is negative.
INLINE i32s join_halves(i32s low, i32s high) {
    return i32_xor(low, i32_shift_left(high, i32_splat(16)));
}

// Inverting the bits reverses the order, so the least of the inverses gives the greatest input.
INLINE i32s least_inverses(i32s least, i32s words) {
    const i32s inverses = i32_xor(words, i32_splat(-1));
    return i32_min(least, i32_min(inverses, i32_shift_left(inverses, i32_splat(16))));
}

INLINE int32_t greatest_q16(const int16_t *input, size_t length) {
    const i32s lowest = i32_splat((int32_t)0x80008000u);
    i32s least = i32_splat(INT32_MAX);
    FOR_PIECES(length, HALVES,
               least = least_inverses(least, load_or_fill(input + first, 2 * count, lowest)));
    return greatest_lane(i32_xor(halves_at(least, 1), i32_splat(-1)));
}

// midge_rescale for differences that are not positive, as
//
//     ((difference << left) * mantissa + rounding) >> (32 + right)
//
// A distance is first limited to one that already falls off the end of the table.
typedef struct {
    i32s greatest;
    i32s most_distance;
    i32s left;
    i32s negated_mantissa;
    longs rounding;
    i32s right;
} difference_rescaler;

INLINE difference_rescaler difference_rescaler_of(midge_multiplier multiplier, int32_t greatest) {
    enum { MOST_EXPONENT = 17 };
    const int32_t exponent = MIDGE_MIN(multiplier.exponent, MOST_EXPONENT);
    const int64_t rounding =
        exponent < 0 ? ((int64_t)1 << (30 - exponent)) - (1 << 30) : (int64_t)1 << 31;
    return (difference_rescaler){
        i32_splat(greatest),
        i32_splat(1 << (MOST_EXPONENT - MIDGE_MAX(exponent, 0))),
        i32_splat(MIDGE_MAX(exponent + 1, 0)),
        i32_splat(-multiplier.mantissa),
        longs_from_halves(i32_splat((int32_t)(uint32_t)rounding),
                          i32_splat((int32_t)(rounding >> 32))),
        i32_splat(MIDGE_MAX(-exponent - 1, 0)),
    };
}

// The position in the table, from 0 to 65535.
INLINE i32s position_of(i32s x, const difference_rescaler *by) {
    const i32s distance =
        i32_shift_left(i32_min(i32_sub(by->greatest, x), by->most_distance), by->left);
    const i32s difference = i32_shift_right(
        longs_high_halves(longs_multiply_add(by->rounding, distance, by->negated_mantissa)),
        by->right);
    const i32s end = i32_splat(UINT16_MAX);
    return i32_sub(end, i32_min(i32_sub(i32_splat(0), difference), end));
}

// For each of two vectors of positions, finds the two points of the table that lie around it.
INLINE void find_points(const i32s positions[2], const midge_table_q16 *table, i32s points[2]) {
    const i32s even = i32_shift_right(positions[0], i32_splat(7));
    const i32s odd = i32_shift_right(positions[1], i32_splat(7));
#ifdef HAS_LOOK_UP_HALVES
    const i32s segments = join_halves(even, odd), low_half = i32_splat(UINT16_MAX);
    const i32s left = look_up_halves(segments, table->points, MIDGE_TABLE_Q16_SEGMENTS);
    const i32s right = look_up_halves(segments, table->points + 1, MIDGE_TABLE_Q16_SEGMENTS);
    points[0] = join_halves(i32_and(left, low_half), right);
    points[1] = blend_bits(low_half, halves_at(left, 1), right);
#else
    points[0] = gather_neighbours(table->points, even);
    points[1] = gather_neighbours(table->points, odd);
#endif
}

INLINE i32s interpolate(i32s position, i32s points) {
    const i32s fraction = i32_and(position, i32_splat(127));
    const i32s weights = join_halves(i32_sub(i32_splat(128), fraction), fraction);
    return i32_shift_right(dot(i32_splat(64), points, weights), i32_splat(7));
}

INLINE i32s exponentiate_some(const int16_t *input, size_t count, const difference_rescaler *by,
                              const midge_table_q16 *table, int16_t *output) {
    const i32s words = load_or_fill(input, 2 * count, i32_splat((int32_t)0x80008000u));
    const i32s positions[] = {position_of(halves_at(words, 0), by),
                              position_of(halves_at(words, 1), by)};
    i32s points[2];
    find_points(positions, table, points);
    const i32s results =
        join_halves(interpolate(positions[0], points[0]), interpolate(positions[1], points[1]));
    store_bytes(output, results, 2 * count);
    return count == HALVES ? results : i32_and(results, mask_of_bytes(2 * count));
}

static uint64_t exponentiate_q16(const int16_t *input, size_t length, midge_multiplier multiplier,
                                 const midge_table_q16 *table, int16_t *output) {
    enum { MOST_TERMS = 1 << 16 }; // The sum of this many results fits 32 bits.
    const difference_rescaler by = difference_rescaler_of(multiplier, greatest_q16(input, length));
    uint64_t total = 0;
    for (size_t done = 0; done < length; done += MOST_TERMS) {
        const size_t terms = MIDGE_MIN(length - done, MOST_TERMS);
        i32s sum = i32_splat(0);
        FOR_PIECES(terms, HALVES,
                   sum = add_halves(sum, exponentiate_some(input + done + first, count, &by, table,
                                                           output + done + first)));
        total += sum_of_lanes(sum);
    }
    return total;
}

INLINE void share_some(int16_t *row, size_t count, int32_t factor, int32_t shift) {
    const i32s words = load_bytes(row, 2 * count);
    i32s shares[2];
    UNROLLED
    for (size_t half = 0; half < 2; half++) {
        const i32s product =
            dot(i32_splat(1 << (shift - 1)), words, i32_splat(factor << 16 * half));
        shares[half] = i32_min(i32_shift_right(product, i32_splat(shift)), i32_splat(INT16_MAX));
    }
    store_bytes(row, join_halves(shares[0], shares[1]), 2 * count);
}

static void share_q16(int16_t *row, size_t length, int16_t factor, int32_t shift) {
    FOR_PIECES(length, HALVES, share_some(row + first, count, factor, shift));
}

#endif
