// The element-wise kernels for quantised 8-bit integers.

#ifndef MIDGE_KERNELS_GENERIC_BYTE_MAPS_H
#define MIDGE_KERNELS_GENERIC_BYTE_MAPS_H

#include "kernels/generic/map_loop.h"

typedef struct {
    midge_binary_q8 q;
    uint8_t a[RESCALER_BYTES];
    uint8_t b[RESCALER_BYTES];
    uint8_t output[RESCALER_BYTES];
} rescalers;

INLINE void splat_rescalers(const midge_binary_q8 *numbers, rescalers *by) {
    by->q = *numbers;
    splat_rescaler(numbers->a_multiplier, by->a);
    splat_rescaler(numbers->b_multiplier, by->b);
    splat_rescaler(numbers->output_multiplier, by->output);
}

// Rescales one input of ADD or SUB to the scale that both inputs share.
INLINE i32s add_operand(i32s value, midge_multiplier multiplier, const uint8_t *rescaler) {
    // The input with the larger scale has the multiplier 1/2.
    if (multiplier.exponent == 0 && multiplier.mantissa)
        return i32_shift_left(value, i32_splat(MIDGE_ADD_Q8_SHIFT - 1));
    return rescale(i32_shift_left(value, i32_splat(MIDGE_ADD_Q8_SHIFT)), rescaler,
                   MIDGE_RESCALE_SIGNED);
}

INLINE i32s combine(midge_map_function function, i32s a, i32s b, const rescalers *by) {
    const midge_binary_q8 *q = &by->q;
    if (function == MIDGE_MAP_PRELU_Q8)
        return i32_where_negative(a, rescale_by(i32_multiply(a, b), q->b_multiplier, by->b),
                                  rescale_by(a, q->a_multiplier, by->a));
    if (function == MIDGE_MAP_MUL_Q8)
        return rescale_by(i32_multiply(a, b), q->output_multiplier, by->output);
    a = add_operand(a, q->a_multiplier, by->a);
    b = add_operand(b, q->b_multiplier, by->b);
    return rescale_by(function == MIDGE_MAP_ADD_Q8 ? i32_add(a, b) : i32_sub(a, b),
                      q->output_multiplier, by->output);
}

INLINE void combine_some(midge_map_function function, const uint8_t *a, const uint8_t *b,
                         uint8_t *output, size_t count, const rescalers *by) {
    i32s values[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const quarter part = quarter_of(count, i);
        values[i] = combine(function, load_q8(a, part, by->q.a), load_q8(b, part, by->q.b), by);
    }
    store_bytes(output, narrow(values, by->q.output), count);
}

#define EXACT_MAP(name, function)                                                                  \
    static NOT_INLINE void name(const midge_map_job *job) {                                        \
        rescalers by;                                                                              \
        splat_rescalers(&job->numbers->q8.exact, &by);                                             \
        FOR_MAP_PIECES(job, VECTOR_BYTES, 1, 1, 0, 1,                                              \
                       combine_some(function, a, b, output, count, &by));                          \
    }

EXACT_MAP(add_exactly, MIDGE_MAP_ADD_Q8)
EXACT_MAP(sub_exactly, MIDGE_MAP_SUB_Q8)
EXACT_MAP(map_mul_q8, MIDGE_MAP_MUL_Q8)
EXACT_MAP(map_prelu_q8, MIDGE_MAP_PRELU_Q8)

INLINE i32s quick_term(const uint8_t *bytes, size_t number, uint8_t flip, int32_t factor) {
    return i32_multiply(load_unsigned(bytes, (quarter){number * LANES, LANES}, flip),
                        i32_splat(factor));
}

// The fast path, for one row from element `done` on. It stops before a partial vector, or a vector
// with a result that may be inexact, and returns where.
INLINE size_t sum_quickly(map_row a, map_row b, uint8_t *output, size_t done, size_t total,
                          const midge_map_numbers *numbers, bool b_is_single) {
    const midge_binary_q8 q = numbers->q8.exact;
    const midge_quick_sum quick = numbers->q8.quick;
    const i32s fraction = i32_splat((1 << quick.shift) - 1);
    i32s bias = i32_splat(quick.bias);
    if (b_is_single)
        bias = i32_add(bias, quick_term(b.start, 0, q.b.flip, quick.b_factor));
    for (; done + VECTOR_BYTES <= total; done += VECTOR_BYTES) {
        i32s values[4], least = fraction;
        UNROLLED
        for (size_t i = 0; i < 4; i++) {
            i32s sum = i32_add(quick_term(element_of(a, done), i, q.a.flip, quick.a_factor), bias);
            if (!b_is_single)
                sum = i32_add(sum, quick_term(element_of(b, done), i, q.b.flip, quick.b_factor));
            least = i32_min(least, i32_and(sum, fraction));
            values[i] = i32_shift_right(sum, i32_splat(quick.shift));
        }
        if (i32_any_negative(i32_sub(least, i32_splat(quick.error_margin))))
            break;
        i32_store(output + done, narrow(values, q.output));
    }
    return done;
}

static void map_sum(midge_map_kernel *exactly, const midge_map_job *job) {
    const size_t total = job->columns;
    const midge_map_numbers numbers = *job->numbers;
    uint8_t copies[2][VECTOR_BYTES];
    for (size_t row = 0; row < job->rows; row++) {
        const map_row a = row_of(job->inputs[0], row, 1, VECTOR_BYTES, copies[0]);
        const map_row b = row_of(job->inputs[1], row, 1, VECTOR_BYTES, copies[1]);
        uint8_t *output = job->output + row * total;
        for (size_t done = 0; done < total;) {
            const size_t stop = b.step ? sum_quickly(a, b, output, done, total, &numbers, false)
                                       : sum_quickly(a, b, output, done, total, &numbers, true);
            // With some scales, most vectors hold a rounding tie. So if the fast path made no
            // progress, do four vectors exactly before trying it again.
            const size_t doubted =
                MIDGE_MIN(total - stop, (stop > done ? 1u : 4u) * (size_t)VECTOR_BYTES);
            if (doubted)
                exactly(&(midge_map_job){
                    {{element_of(a, stop), 0, !a.step}, {element_of(b, stop), 0, !b.step}},
                    output + stop,
                    1,
                    doubted,
                    job->numbers});
            done = stop + doubted;
        }
    }
}

static void map_add_q8(const midge_map_job *job) {
    map_sum(add_exactly, job);
}

static void map_sub_q8(const midge_map_job *job) {
    map_sum(sub_exactly, job);
}

static void map_look_up(const midge_map_job *job) {
    // A copy cannot alias the output, so the compiler may keep it in registers.
    uint8_t table[UINT8_MAX + 1];
    for (size_t i = 0; i < sizeof table; i += VECTOR_BYTES)
        i32_store(table + i, i32_load(job->inputs[1].start + i));
    FOR_MAP_PIECES(job, VECTOR_BYTES, 1, 0, 0, 1,
                   store_bytes(output, look_up(load_bytes(a, count), table), count));
}

#endif
