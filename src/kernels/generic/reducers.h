// The kernels that sum, multiply or take the maximum along an axis.
//
// Inputs are first combined in a *partial* total, a vector that keeps narrow elements packed where
// it can. The order of a sum depends only on the numbers of groups, terms and columns.

#ifndef MIDGE_KERNELS_GENERIC_REDUCERS_H
#define MIDGE_KERNELS_GENERIC_REDUCERS_H

#include "kernels/generic/tails.h"
#include "kernels/reductions.h"

// Combines two vectors of totals, or of partial totals.
INLINE i32s combine(midge_reducer reducer, i32s total, i32s next) {
    const f32s a = f32_from_bits(next), b = f32_from_bits(total);
    switch (reducer) {
    case MIDGE_SUM_F32:
        return f32_bits(f32_add(a, b));
    case MIDGE_MAX_F32:
        return f32_bits(f32_maximum(a, b));
    case MIDGE_PRODUCT_I32:
        return i32_multiply(total, next);
    case MIDGE_MAX_I32:
    case MIDGE_MAX_I16:
        return i32_max(total, next);
    case MIDGE_MAX_U8:
        return bytes_max(total, next);
    default:
        return i32_add(total, next);
    }
}

INLINE i32s identity_of(midge_reducer reducer) {
    return i32_splat((int32_t)midge_reducer_identity(reducer));
}

INLINE i32s flip_elements(midge_reducer reducer, i32s elements, int32_t flip) {
    if (reducer == MIDGE_SUM_U8 || reducer == MIDGE_MAX_U8)
        return i32_xor(elements, splat_byte((uint8_t)flip));
    const bool is_max =
        reducer == MIDGE_MAX_F32 || reducer == MIDGE_MAX_I32 || reducer == MIDGE_MAX_I16;
    return is_max ? i32_xor(elements, i32_splat(flip)) : elements;
}

INLINE void add_to_totals(midge_reducer reducer, int32_t *totals, i32s next, size_t count) {
    const size_t bytes = count * sizeof *totals;
    store_bytes(totals, combine(reducer, load_bytes(totals, bytes), next), bytes);
}

// Rows: each total has contiguous terms -----------------------------------------------------------

// A vector of input elements that change no total.
INLINE i32s neutral_elements(midge_reducer reducer) {
    return reducer == MIDGE_MAX_I16 ? i32_splat(INT32_MIN + 0x8000) : identity_of(reducer);
}

// For MIDGE_MAX_I16, the high half of each lane holds the partial total.
INLINE i32s absorb(midge_reducer reducer, i32s partial, i32s elements) {
    if (reducer == MIDGE_SUM_U8)
        return add_all_bytes(partial, elements);
    if (reducer == MIDGE_SUM_I16)
        return dot(partial, elements, i32_splat(0x10001));
    if (reducer == MIDGE_MAX_I16)
        elements = i32_max(elements, i32_shift_left(elements, i32_splat(16)));
    return combine(reducer, partial, elements);
}

// Turns a partial total into one total in each lane.
INLINE i32s settle(midge_reducer reducer, i32s partial) {
    if (reducer == MIDGE_MAX_I16)
        return i32_shift_right(partial, i32_splat(16));
    if (reducer != MIDGE_MAX_U8)
        return partial;
    partial = bytes_max(partial, i32_shift_right(partial, i32_splat(16)));
    partial = bytes_max(partial, i32_shift_right(partial, i32_splat(8)));
    return i32_and(partial, i32_splat(UINT8_MAX));
}

// Lane i of the result combines all the lanes of vectors[i].
INLINE i32s combine_across(midge_reducer reducer, const i32s vectors[LANES]) {
    i32s lanes[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        lanes[i] = vectors[i];
    transpose(lanes);
    UNROLLED
    for (size_t half = LANES / 2; half; half /= 2) {
        UNROLLED
        for (size_t i = 0; i < half; i++)
            lanes[i] = combine(reducer, lanes[i], lanes[half + i]);
    }
    return lanes[0];
}

// `tail_mask` marks the bytes that are left over after the row's whole vectors.
INLINE i32s absorb_row(midge_reducer reducer, const midge_reduce_job *job, const uint8_t *row,
                       i32s tail_mask, i32s partial) {
    enum { STRETCH = 4 * VECTOR_BYTES };
    const i32s neutral = neutral_elements(reducer);
    size_t left = job->terms.count * midge_reducer_input_bytes(reducer);
    if (left >= STRETCH) { // Four independent partial totals hide the latency of each operation.
        i32s four[4] = {partial, neutral, neutral, neutral};
        for (; left >= STRETCH; left -= STRETCH, row += STRETCH) {
            UNROLLED
            for (size_t i = 0; i < 4; i++)
                four[i] =
                    absorb(reducer, four[i],
                           flip_elements(reducer, i32_load(row + i * VECTOR_BYTES), job->flip));
        }
        partial = combine(reducer, combine(reducer, four[0], four[1]),
                          combine(reducer, four[2], four[3]));
    }
    for (; left >= VECTOR_BYTES; left -= VECTOR_BYTES, row += VECTOR_BYTES)
        partial = absorb(reducer, partial, flip_elements(reducer, i32_load(row), job->flip));
    if (!left)
        return partial;
    const i32s tail =
        flip_elements(reducer, load_before(job->end, row, VECTOR_BYTES, left), job->flip);
    return absorb(reducer, partial, blend_bits(tail_mask, tail, neutral));
}

INLINE void reduce_rows(midge_reducer reducer, const midge_reduce_job *job) {
    const i32s tail_mask =
        mask_of_bytes(job->terms.count * midge_reducer_input_bytes(reducer) % VECTOR_BYTES);
    i32s partials[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        partials[i] = neutral_elements(reducer);
    for (size_t first = 0; first < job->items.count; first += LANES) {
        const size_t count = MIDGE_MIN(job->items.count - first, LANES);
        NOT_UNROLLED
        for (size_t i = 0; i < count; i++) {
            const uint8_t *item = job->input + (first + i) * job->items.stride;
            i32s partial = neutral_elements(reducer);
            size_t group = 0;
            do
                partial =
                    absorb_row(reducer, job, item + group * job->groups.stride, tail_mask, partial);
            while (++group < job->groups.count);
            partials[i] = partial;
        }
        add_to_totals(reducer, (int32_t *)job->totals + first,
                      settle(reducer, combine_across(reducer, partials)), count);
    }
}

// Columns: each lane has a total of its own -------------------------------------------------------

// How many terms go into a partial total. Sums of that many bytes must fit in int16.
enum { BLOCK_TERMS = 32 };

INLINE size_t columns_in_partial(midge_reducer reducer) {
    return (size_t)LANES * (reducer == MIDGE_MAX_U8 ? 4 : reducer == MIDGE_SUM_U8 ? 2 : 1);
}

// Widens elements to the form that a partial total has.
INLINE i32s as_partial(midge_reducer reducer, i32s elements, int32_t flip) {
    elements = flip_elements(reducer, elements, flip);
    return reducer == MIDGE_SUM_U8                   ? widen_to_16(elements)
           : midge_reducer_input_bytes(reducer) == 2 ? widen_int16s(elements)
                                                     : elements;
}

INLINE void add_partial(midge_reducer reducer, int32_t *totals, i32s partial, size_t count) {
    uint8_t bytes[VECTOR_BYTES];
    i32_store(bytes, partial);
    for (size_t first = 0; first < count; first += LANES) {
        const i32s next = reducer == MIDGE_MAX_U8 ? load_widened(bytes + first, LANES)
                          : reducer == MIDGE_SUM_U8
                              ? widen_int16s(load_bytes(bytes + 2 * first, VECTOR_BYTES / 2))
                              : partial;
        add_to_totals(reducer, totals + first, next, MIDGE_MIN(count - first, LANES));
    }
}

INLINE void reduce_four_partials(midge_reducer reducer, const midge_reduce_job *job,
                                 const uint8_t *input, size_t terms, int32_t *totals) {
    const size_t width = columns_in_partial(reducer);
    const size_t bytes = width * midge_reducer_input_bytes(reducer);
    const i32s identity = identity_of(reducer);
    i32s four[4] = {identity, identity, identity, identity};
    NOT_UNROLLED
    for (size_t term = 0; term < terms; term++) {
        const uint8_t *row = input + term * job->terms.stride;
        UNROLLED
        for (size_t i = 0; i < 4; i++)
            four[i] = combine(reducer, four[i],
                              as_partial(reducer, load_bytes(row + i * bytes, bytes), job->flip));
    }
    UNROLLED
    for (size_t i = 0; i < 4; i++)
        add_partial(reducer, totals + i * width, four[i], width);
}

INLINE void reduce_block(midge_reducer reducer, const midge_reduce_job *job, const uint8_t *input,
                         size_t terms, int32_t *totals) {
    const size_t width = columns_in_partial(reducer), size = midge_reducer_input_bytes(reducer);
    size_t first = 0;
    for (; first + 4 * width <= job->columns; first += 4 * width)
        reduce_four_partials(reducer, job, input + first * size, terms, totals + first);
    for (; first < job->columns; first += width) {
        const size_t count = MIDGE_MIN(job->columns - first, width);
        i32s partial = identity_of(reducer);
        NOT_UNROLLED
        for (size_t term = 0; term < terms; term++) {
            const i32s elements =
                load_before(job->end, input + term * job->terms.stride + first * size, width * size,
                            count * size);
            partial = combine(reducer, partial, as_partial(reducer, elements, job->flip));
        }
        add_partial(reducer, totals + first, partial, count);
    }
}

INLINE void reduce_columns(midge_reducer reducer, const midge_reduce_job *job) {
    for (size_t item = 0; item < job->items.count; item++) {
        for (size_t group = 0; group < job->groups.count; group++) {
            const uint8_t *input =
                job->input + item * job->items.stride + group * job->groups.stride;
            for (size_t term = 0; term < job->terms.count; term += BLOCK_TERMS)
                reduce_block(reducer, job, input + term * job->terms.stride,
                             MIDGE_MIN(job->terms.count - term, BLOCK_TERMS),
                             (int32_t *)job->totals + item * job->columns);
        }
    }
}

// Totals of 64 bits, in plain loops that the compiler turns into vector code ----------------------

INLINE int64_t absorb_wide(midge_reducer reducer, int64_t total, const void *row, size_t index,
                           int64_t flip) {
    const int64_t next = reducer == MIDGE_SUM_I32_WIDE ? ((const int32_t *)row)[index]
                                                       : ((const int64_t *)row)[index];
    if (reducer == MIDGE_MAX_I64)
        return MIDGE_MAX(total, next ^ flip);
    return (int64_t)(reducer == MIDGE_PRODUCT_I64 ? (uint64_t)total * (uint64_t)next
                                                  : (uint64_t)total + (uint64_t)next);
}

INLINE void reduce_wide_group(midge_reducer reducer, const midge_reduce_job *job,
                              const uint8_t *restrict input, int64_t *restrict totals) {
    if (job->terms.stride == midge_reducer_input_bytes(reducer)) {
        int64_t total = *totals;
        for (size_t term = 0; term < job->terms.count; term++)
            total = absorb_wide(reducer, total, input, term, job->flip);
        *totals = total;
        return;
    }
    for (size_t term = 0; term < job->terms.count; term++) {
        for (size_t i = 0; i < job->columns; i++)
            totals[i] =
                absorb_wide(reducer, totals[i], input + term * job->terms.stride, i, job->flip);
    }
}

INLINE void reduce_wide(midge_reducer reducer, const midge_reduce_job *job) {
    for (size_t item = 0; item < job->items.count; item++) {
        for (size_t group = 0; group < job->groups.count; group++)
            reduce_wide_group(reducer, job,
                              job->input + item * job->items.stride + group * job->groups.stride,
                              (int64_t *)job->totals + item * job->columns);
    }
}

// The kernels -------------------------------------------------------------------------------------

INLINE void reduce(midge_reducer reducer, const midge_reduce_job job) {
    if (reducer >= MIDGE_SUM_I32_WIDE)
        reduce_wide(reducer, &job);
    else if (job.terms.stride == midge_reducer_input_bytes(reducer))
        reduce_rows(reducer, &job);
    else
        reduce_columns(reducer, &job);
}

static void reduce_sum_f32(const midge_reduce_job *job) {
    reduce(MIDGE_SUM_F32, *job);
}

// Multiplies each total by the term at `terms` of its item and column.
INLINE void multiply_by_terms(const midge_reduce_job *job, const uint8_t *terms, size_t first_item,
                              size_t items) {
    for (size_t item = first_item; item < first_item + items; item++) {
        const float *factors = (const float *)(const void *)(terms + item * job->items.stride);
        float *totals = (float *)job->totals + item * job->columns;
        if (job->columns == 1)
            *totals *= *factors;
        else
            FOR_PIECES(job->columns, LANES,
                       store_floats(totals + first,
                                    f32_multiply(load_floats(totals + first, count),
                                                 load_floats(factors + first, count)),
                                    count));
    }
}

// A few items go together, to hide the latency of each one's chain of multiplications.
static void reduce_product_f32(const midge_reduce_job *shared_job) {
    enum { ITEMS_TOGETHER = 8 };
    const midge_reduce_job job = *shared_job;
    for (size_t item = 0; item < job.items.count; item += ITEMS_TOGETHER) {
        for (size_t group = 0; group < job.groups.count; group++) {
            for (size_t term = 0; term < job.terms.count; term++)
                multiply_by_terms(&job,
                                  job.input + group * job.groups.stride + term * job.terms.stride,
                                  item, MIDGE_MIN(job.items.count - item, ITEMS_TOGETHER));
        }
    }
}

static void reduce_max_f32(const midge_reduce_job *job) {
    reduce(MIDGE_MAX_F32, *job);
}

static void reduce_sum_i32(const midge_reduce_job *job) {
    reduce(MIDGE_SUM_I32, *job);
}

static void reduce_product_i32(const midge_reduce_job *job) {
    reduce(MIDGE_PRODUCT_I32, *job);
}

static void reduce_max_i32(const midge_reduce_job *job) {
    reduce(MIDGE_MAX_I32, *job);
}

static void reduce_sum_i16(const midge_reduce_job *job) {
    reduce(MIDGE_SUM_I16, *job);
}

static void reduce_max_i16(const midge_reduce_job *job) {
    reduce(MIDGE_MAX_I16, *job);
}

static void reduce_sum_u8(const midge_reduce_job *job) {
    reduce(MIDGE_SUM_U8, *job);
}

static void reduce_max_u8(const midge_reduce_job *job) {
    reduce(MIDGE_MAX_U8, *job);
}

static void reduce_sum_i32_wide(const midge_reduce_job *job) {
    reduce(MIDGE_SUM_I32_WIDE, *job);
}

static void reduce_sum_i64(const midge_reduce_job *job) {
    reduce(MIDGE_SUM_I64, *job);
}

static void reduce_product_i64(const midge_reduce_job *job) {
    reduce(MIDGE_PRODUCT_I64, *job);
}

static void reduce_max_i64(const midge_reduce_job *job) {
    reduce(MIDGE_MAX_I64, *job);
}

INLINE i32s rescale_piece(const int32_t *sums, size_t count, int32_t offset,
                          midge_multiplier multiplier, const uint8_t *rescaler, midge_q8 format) {
    i32s values[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const quarter part = quarter_of(count, i);
        const i32s sum = load_bytes(sums + part.first, part.count * sizeof *sums);
        values[i] = rescale_by(i32_add(sum, i32_splat(offset)), multiplier, rescaler);
    }
    return narrow(values, format);
}

static void rescale_sums(const int32_t *sums, size_t length, int32_t offset,
                         midge_multiplier multiplier, midge_q8 format, uint8_t *output) {
    uint8_t rescaler[RESCALER_BYTES];
    splat_rescaler(multiplier, rescaler);
    FOR_PIECES(length, VECTOR_BYTES,
               store_bytes(output + first,
                           rescale_piece(sums + first, count, offset, multiplier, rescaler, format),
                           count));
}

#endif
