// The int8 and uint8 kernels.

#ifndef MIDGE_KERNELS_GENERIC_Q8_H
#define MIDGE_KERNELS_GENERIC_Q8_H

#include "kernels/generic/tile.h"

typedef i32s words;

enum {
    HEADER_WORDS = 1 + RESCALER_VECTORS,
    OUTPUT_BYTES = 1,
    RESCALER_BYTES = RESCALER_VECTORS * VECTOR_BYTES,
    ELEMENT_BYTES = MIDGE_WORD_BYTES / DOT_DEPTH,
};

INLINE i32s load_words(const void *from) {
    return i32_load(from);
}

INLINE i32s splat_word(const void *from) {
    return i32_splat(load_word(from));
}

INLINE i32s accumulate(i32s sum, i32s input, i32s weight) {
    return dot(sum, input, weight);
}

INLINE i32s add_row_term(i32s sum, int32_t term) {
    return i32_add(sum, i32_splat(term));
}

// Sums are narrowed four vectors at a time, whichever rows those are in.
INLINE void finish_with(const tile *at, const i32s *sums, midge_rescaling rescaling) {
    const uint8_t *rescalers = at->panel + at->vectors * VECTOR_BYTES;
    const size_t count = at->rows * at->vectors;
    UNROLLED
    for (size_t first = 0; first < count; first += 4) {
        i32s values[4];
        UNROLLED
        for (size_t i = first; i < first + 4; i++)
            values[i % 4] =
                i < count
                    ? rescale(sums[i], rescalers + i % at->vectors * RESCALER_BYTES, rescaling)
                    : values[0];
        const i32s bytes = narrow(values, at->epilogue->q8.format);
        if (at->vectors == 4) {
            store_part(at->output + first / 4 * at->output_stride, bytes,
                       (size_t)3 * LANES + at->last_lanes);
            continue;
        }
        UNROLLED
        for (size_t i = first; i < first + 4; i++) {
            const size_t row = i / at->vectors, vector = i % at->vectors;
            if (i < count)
                store_quarter(at->output + row * at->output_stride + vector * LANES, bytes, i % 4,
                              lanes_in_use(at, vector));
        }
    }
}

INLINE void finish_tile(const tile *at, const i32s *sums) {
    if (at->epilogue->q8.rescaling == MIDGE_RESCALE_RECTIFIED)
        finish_with(at, sums, MIDGE_RESCALE_RECTIFIED);
    else if (at->epilogue->q8.rescaling == MIDGE_RESCALE_SIGNED)
        finish_with(at, sums, MIDGE_RESCALE_SIGNED);
    else
        finish_with(at, sums, MIDGE_RESCALE_GENERAL);
}

#include "kernels/generic/products.h"

// Staging -----------------------------------------------------------------------------------------

INLINE i32s load_flipped(const uint8_t *from, size_t count, uint8_t flip) {
    const i32s bytes = count == VECTOR_BYTES ? i32_load(from) : load_part(from, count);
    return i32_xor(bytes, i32_splat((int32_t)(flip * 0x01010101u)));
}

INLINE void store_bytes(uint8_t *to, i32s value, size_t bytes) {
    if (bytes == VECTOR_BYTES)
        i32_store(to, value);
    else
        store_part(to, value, bytes);
}

INLINE void stage_some(const uint8_t *input, size_t count, uint8_t flip, uint8_t *elements) {
    const i32s bytes = load_flipped(input, count, flip);
    store_bytes(elements, DOT_DEPTH == 4 ? bytes : widen_to_16(bytes), count * ELEMENT_BYTES);
}

static void stage(const uint8_t *input, size_t count, uint8_t flip, uint8_t *elements) {
    const size_t step = VECTOR_BYTES / ELEMENT_BYTES;
    size_t i = 0;
    for (; i + step <= count; i += step)
        stage_some(input + i, step, flip, elements + i * ELEMENT_BYTES);
    if (i < count)
        stage_some(input + i, count - i, flip, elements + i * ELEMENT_BYTES);
}

INLINE void interleave_some(const uint8_t *const *rows, size_t first, size_t count, uint8_t flip,
                            uint8_t *to) {
    i32s bytes[DOT_DEPTH], interleaved[4];
    UNROLLED
    for (size_t row = 0; row < DOT_DEPTH; row++)
        bytes[row] = load_flipped(rows[row] + first, count, flip);
    interleave_vectors(bytes, interleaved);
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        if (i * LANES < count)
            store_bytes(to + (first + i * LANES) * MIDGE_WORD_BYTES, interleaved[i],
                        MIDGE_MIN(count - i * LANES, LANES) * MIDGE_WORD_BYTES);
    }
}

static void interleave(const uint8_t *const *shared_rows, size_t count, uint8_t flip, uint8_t *to) {
    const uint8_t *rows[DOT_DEPTH];
    memcpy(rows, shared_rows, sizeof rows);
    size_t i = 0;
    for (; i + VECTOR_BYTES <= count; i += VECTOR_BYTES)
        interleave_some(rows, i, VECTOR_BYTES, flip, to);
    if (i < count)
        interleave_some(rows, i, count - i, flip, to);
}

#if DOT_DEPTH == 4
static void sum_rows(const midge_gemm *job, uint32_t run_elements, int32_t factor, int32_t *terms) {
    const i32s ones = i32_splat(0x01010101);
    const size_t whole = run_elements - run_elements % VECTOR_BYTES;
    for (size_t row = 0; row < job->rows; row++) {
        i32s sums = i32_splat(0);
        for (size_t run = 0; run < job->runs; run++) {
            const uint8_t *elements = job->input + job->row_offsets[row] + job->run_offsets[run];
            for (size_t i = 0; i < whole; i += VECTOR_BYTES)
                sums = dot(sums, i32_load(elements + i), ones);
            sums = dot(sums, load_part(elements + whole, run_elements - whole), ones);
        }
        terms[row] = (int32_t)((uint32_t)factor * (uint32_t)i32_total(sums));
    }
}
#define SUM_ROWS sum_rows
#else
#define SUM_ROWS NULL
#endif

// Addition ----------------------------------------------------------------------------------------

static void splat_rescaler(midge_multiplier multiplier, uint8_t *rescaler) {
    midge_multiplier lanes[LANES];
    for (size_t i = 0; i < LANES; i++)
        lanes[i] = multiplier;
    pack_rescaler(lanes, rescaler);
}

// An input, at the scale that both are added in.
INLINE i32s add_operand(const uint8_t *from, size_t count, midge_q8 format,
                        midge_multiplier multiplier, const uint8_t *rescaler) {
    const i32s value =
        i32_sub(widen_to_32(load_flipped(from, count, format.flip)), i32_splat(format.zero_point));
    // The input with the larger scale has the multiplier 1/2.
    if (multiplier.exponent == 0 && multiplier.mantissa)
        return i32_shift_left(value, i32_splat(MIDGE_ADD_Q8_SHIFT - 1));
    return rescale(i32_shift_left(value, i32_splat(MIDGE_ADD_Q8_SHIFT)), rescaler,
                   MIDGE_RESCALE_SIGNED);
}

INLINE void add_some(const uint8_t *a, const uint8_t *b, uint8_t *output, size_t count,
                     const midge_binary_q8 *q, uint8_t rescalers[3][RESCALER_BYTES]) {
    i32s values[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const size_t first = MIDGE_MIN(i * LANES, count), lanes = MIDGE_MIN(count - first, LANES);
        const i32s sum =
            i32_add(add_operand(a + first, lanes, q->a, q->a_multiplier, rescalers[0]),
                    add_operand(b + first, lanes, q->b, q->b_multiplier, rescalers[1]));
        values[i] = q->output_multiplier.exponent < 0
                        ? rescale(sum, rescalers[2], MIDGE_RESCALE_SIGNED)
                        : rescale(sum, rescalers[2], MIDGE_RESCALE_GENERAL);
    }
    store_bytes(output, narrow(values, q->output), count);
}

static void add(const uint8_t *a, const uint8_t *b, uint8_t *output, size_t count,
                const midge_binary_q8 *numbers) {
    const midge_binary_q8 q = *numbers;
    uint8_t rescalers[3][RESCALER_BYTES];
    splat_rescaler(q.a_multiplier, rescalers[0]);
    splat_rescaler(q.b_multiplier, rescalers[1]);
    splat_rescaler(q.output_multiplier, rescalers[2]);
    size_t i = 0;
    for (; i + VECTOR_BYTES <= count; i += VECTOR_BYTES)
        add_some(a + i, b + i, output + i, VECTOR_BYTES, &q, rescalers);
    if (i < count)
        add_some(a + i, b + i, output + i, count - i, &q, rescalers);
}

#define Q8_KERNELS                                                                                 \
    {                                                                                              \
        .products = PRODUCT_KERNELS("q8", DOT_DEPTH), .pack_rescaler = pack_rescaler,              \
        .stage = stage, .interleave = interleave, .sum_rows = SUM_ROWS, .add = add,                \
        .add_name = KERNEL_NAME("add_q8"),                                                         \
    }

#endif
