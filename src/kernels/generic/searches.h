// The kernels that look for the greatest elements. They compare keys, so one loop serves each type.

#ifndef MIDGE_KERNELS_GENERIC_SEARCHES_H
#define MIDGE_KERNELS_GENERIC_SEARCHES_H

#include "kernels/generic/reducers.h"

// Runs `statement` with the constant `known` set to the value of `type`.
#define FOR_KEY_TYPE(type, statement)                                                              \
    do {                                                                                           \
        if ((type) == MIDGE_MAX_F32) {                                                             \
            const midge_reducer known = MIDGE_MAX_F32;                                             \
            statement;                                                                             \
        } else if ((type) == MIDGE_MAX_U8) {                                                       \
            const midge_reducer known = MIDGE_MAX_U8;                                              \
            statement;                                                                             \
        } else if ((type) == MIDGE_MAX_I16) {                                                      \
            const midge_reducer known = MIDGE_MAX_I16;                                             \
            statement;                                                                             \
        } else {                                                                                   \
            const midge_reducer known = MIDGE_MAX_I32;                                             \
            statement;                                                                             \
        }                                                                                          \
    } while (0)

INLINE i32s lane_numbers(void) {
    static const int32_t numbers[MIDGE_MAX_LANES] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                     8, 9, 10, 11, 12, 13, 14, 15};
    return i32_load(numbers);
}

INLINE i32s load_keys(midge_reducer type, const uint8_t *from, size_t count, int32_t flip) {
    const size_t size = midge_reducer_input_bytes(type);
    i32s x = size == 1 ? load_widened(from, count) : load_bytes(from, count * size);
    x = i32_xor(size == 2 ? widen_int16s(x) : x, i32_splat(flip));
    if (type != MIDGE_MAX_F32)
        return x;
    const i32s magnitude = i32_and(x, i32_splat(INT32_MAX)), infinity = i32_splat(0x7F800000);
    return i32_where_less(infinity, magnitude, i32_splat(INT32_MIN),
                          i32_where_negative(x, i32_sub(i32_splat(0), magnitude), magnitude));
}

// At least the first `count` keys are right.
INLINE i32s load_some_keys(midge_reducer type, const midge_reduce_job *job, const uint8_t *from,
                           size_t count) {
    return (size_t)(job->end - from) >= LANES * midge_reducer_input_bytes(type)
               ? load_keys(type, from, LANES, job->flip)
               : load_keys(type, from, count, job->flip);
}

// The greatest key that each lane has seen, and where it first saw it.
typedef struct {
    i32s keys;
    i32s positions;
} leaders;

INLINE leaders challenge(leaders best, i32s keys, i32s positions) {
    return (leaders){i32_max(best.keys, keys),
                     i32_where_less(best.keys, keys, positions, best.positions)};
}

INLINE void find_in_columns(midge_reducer type, const midge_reduce_job *job) {
    for (size_t item = 0; item < job->items.count; item++) {
        for (size_t first = 0; first < job->columns; first += LANES) {
            const size_t count = MIDGE_MIN(job->columns - first, LANES);
            const uint8_t *input =
                job->input + item * job->items.stride + first * midge_reducer_input_bytes(type);
            leaders best = {i32_splat(INT32_MIN), i32_splat(0)};
            i32s position = i32_splat(0);
            for (size_t term = 0; term < job->terms.count; term++) {
                best = challenge(best,
                                 load_some_keys(type, job, input + term * job->terms.stride, count),
                                 position);
                position = i32_add(position, i32_splat(1));
            }
            store_bytes((int32_t *)job->totals + item * job->columns + first, best.positions,
                        count * sizeof(int32_t));
        }
    }
}

INLINE leaders find_in_row(midge_reducer type, const midge_reduce_job *job, const uint8_t *row) {
    const i32s lowest = i32_splat(INT32_MIN);
    leaders best = {lowest, i32_splat(0)};
    i32s positions = lane_numbers();
    size_t left = job->terms.count;
    for (; left >= LANES; left -= LANES, row += LANES * midge_reducer_input_bytes(type)) {
        best = challenge(best, load_keys(type, row, LANES, job->flip), positions);
        positions = i32_add(positions, i32_splat(LANES));
    }
    if (!left)
        return best;
    const i32s tail = load_some_keys(type, job, row, left);
    return challenge(best, i32_where_less(lane_numbers(), i32_splat((int32_t)left), tail, lowest),
                     positions);
}

// Lane i of the result is the first position with the greatest key among the lanes of row i.
static NOT_INLINE void find_across(i32s keys[LANES], i32s positions[LANES], int32_t *found,
                                   size_t count) {
    int32_t greatest[LANES];
    i32_store(greatest, combine_across(MIDGE_MAX_I32, keys));
    const i32s zero = i32_splat(0);
    UNROLLED
    for (size_t i = 0; i < LANES; i++) // Negating the positions makes the first one the greatest.
        positions[i] = i32_where_less(keys[i], i32_splat(greatest[i]), i32_splat(INT32_MIN),
                                      i32_sub(zero, positions[i]));
    store_bytes(found, i32_sub(zero, combine_across(MIDGE_MAX_I32, positions)),
                count * sizeof *found);
}

INLINE void find_in_rows(midge_reducer type, const midge_reduce_job *job) {
    i32s keys[LANES], positions[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        keys[i] = positions[i] = i32_splat(0);
    for (size_t first = 0; first < job->items.count; first += LANES) {
        const size_t count = MIDGE_MIN(job->items.count - first, LANES);
        NOT_UNROLLED
        for (size_t i = 0; i < count; i++) {
            const leaders best =
                find_in_row(type, job, job->input + (first + i) * job->items.stride);
            keys[i] = best.keys;
            positions[i] = best.positions;
        }
        find_across(keys, positions, (int32_t *)job->totals + first, count);
    }
}

static void find_greatest(midge_reducer type, const midge_reduce_job *shared_job) {
    const midge_reduce_job job = *shared_job;
    if (job.terms.stride == midge_reducer_input_bytes(type))
        FOR_KEY_TYPE(type, find_in_rows(known, &job));
    else
        FOR_KEY_TYPE(type, find_in_columns(known, &job));
}

INLINE void store_keys(midge_reducer type, const uint8_t *input, size_t length, int32_t flip,
                       int32_t *keys) {
    const size_t size = midge_reducer_input_bytes(type);
    FOR_PIECES(length, LANES,
               store_bytes(keys + first, load_keys(type, input + first * size, count, flip),
                           count * sizeof *keys));
}

static void make_keys(midge_reducer type, const uint8_t *input, size_t count, int32_t flip,
                      int32_t *keys) {
    FOR_KEY_TYPE(type, store_keys(known, input, count, flip, keys));
}

// Bit i tells whether keys[i] is below the limit. `count` is at most 64.
INLINE uint64_t keys_below(const int32_t *keys, size_t length, int32_t limit) {
    uint64_t bits = 0;
    FOR_PIECES(
        length, LANES,
        bits |=
        (uint64_t)i32_less_bits(load_bytes(keys + first, count * sizeof *keys), i32_splat(limit))
        << first);
    return bits;
}

INLINE uint32_t lowest_set_bit(uint64_t bits) {
#if defined(__GNUC__)
    return (uint32_t)__builtin_ctzll(bits);
#else
    return (uint32_t)midge_floor_log2(bits & (0 - bits));
#endif
}

static size_t select_keys(const int32_t *keys, size_t count, int32_t least, size_t wanted,
                          uint32_t *positions) {
    enum { BITS = 64 };
    size_t found = 0;
    for (size_t first = 0; first < count; first += BITS) {
        const int32_t limit = least + (found >= wanted && least < INT32_MAX);
        const size_t left = count - first;
        uint64_t chosen =
            left >= BITS ? ~keys_below(keys + first, BITS, limit)
                         : ~keys_below(keys + first, left, limit) & (((uint64_t)1 << left) - 1);
        for (; chosen; chosen &= chosen - 1)
            positions[found++] = (uint32_t)first + lowest_set_bit(chosen);
    }
    return found;
}

static void count_greater(const int32_t *keys, size_t count, uint32_t *counts) {
    const i32s zero = i32_splat(0), minus_one = i32_splat(-1);
    for (size_t first = 0; first < count; first += LANES) {
        const size_t bytes = MIDGE_MIN(count - first, LANES) * sizeof *keys;
        const i32s own = load_bytes(keys + first, bytes);
        i32s sums[2] = {zero, zero};
        size_t i = count % 2;
        if (i)
            sums[0] = i32_sub(zero, i32_where_less(own, i32_splat(keys[0]), minus_one, zero));
        for (; i < count; i += 2) {
            UNROLLED
            for (size_t k = 0; k < 2; k++)
                sums[k] =
                    i32_sub(sums[k], i32_where_less(own, i32_splat(keys[i + k]), minus_one, zero));
        }
        store_bytes(counts + first, i32_add(sums[0], sums[1]), bytes);
    }
}

#endif
