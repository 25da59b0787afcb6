// The int8 and uint8 kernels.

#ifndef MIDGE_KERNELS_GENERIC_Q8_H
#define MIDGE_KERNELS_GENERIC_Q8_H

#include "kernels/generic/tile.h"

typedef i32s words;

enum {
    HEADER_WORDS = 1 + RESCALER_VECTORS,
    ELEMENT_BYTES = MIDGE_WORD_BYTES / DOT_DEPTH,
};

INLINE size_t output_bytes(const midge_epilogue *epilogue) {
    return epilogue->rescaling >= MIDGE_RESCALE_HYBRID ? MIDGE_WORD_BYTES : 1;
}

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
        const i32s bytes = narrow(values, at->epilogue->format);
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

INLINE void finish_hybrid(const tile *at, const i32s *sums) {
    UNROLLED
    for (size_t i = 0; i < at->rows * at->vectors; i++) {
        const midge_row_format format = at->formats[i / at->vectors * at->format_stride];
        const uint8_t *channels =
            at->panel + at->vectors * VECTOR_BYTES + i % at->vectors * RESCALER_BYTES;
        const i32s weight_sums =
            i32_load(channels + (size_t)MIDGE_HYBRID_WEIGHT_SUMS * VECTOR_BYTES);
        const f32s scales =
            load_floats(channels + (size_t)MIDGE_HYBRID_SCALES * VECTOR_BYTES, LANES);
        const f32s biases =
            load_floats(channels + (size_t)MIDGE_HYBRID_BIASES * VECTOR_BYTES, LANES);
        const i32s sum = i32_sub(sums[i], i32_multiply(weight_sums, i32_splat(format.zero_point)));
        const f32s value =
            f32_multiply(f32_multiply(f32_from_i32(sum), scales), f32_splat(format.scale));
        store_words(at, i, f32_bits(f32_clamp(f32_add(value, biases), at->epilogue->range)));
    }
}

INLINE void finish_tile(const tile *at, const i32s *sums) {
    if (at->epilogue->rescaling == MIDGE_RESCALE_RECTIFIED) {
        finish_with(at, sums, MIDGE_RESCALE_RECTIFIED);
    } else if (at->epilogue->rescaling == MIDGE_RESCALE_SIGNED) {
        finish_with(at, sums, MIDGE_RESCALE_SIGNED);
    } else if (at->epilogue->rescaling == MIDGE_RESCALE_GENERAL) {
        finish_with(at, sums, MIDGE_RESCALE_GENERAL);
    } else if (at->epilogue->rescaling == MIDGE_RESCALE_HYBRID) {
        finish_hybrid(at, sums);
    } else {
        UNROLLED
        for (size_t i = 0; i < at->rows * at->vectors; i++)
            store_words(at, i, sums[i]);
    }
}

#include "kernels/generic/products.h"

// Staging -----------------------------------------------------------------------------------------

INLINE void stage_some(const uint8_t *input, size_t count, uint8_t flip, uint8_t *elements) {
    const i32s bytes = load_flipped(input, count, flip);
    store_bytes(elements, DOT_DEPTH == 4 ? bytes : widen_to_16(bytes), count * ELEMENT_BYTES);
}

static void stage(const uint8_t *input, size_t total, uint8_t flip, uint8_t *elements) {
    FOR_PIECES(total, VECTOR_BYTES / ELEMENT_BYTES,
               stage_some(input + first, count, flip, elements + first * ELEMENT_BYTES));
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

static void interleave(const uint8_t *const *shared_rows, size_t total, uint8_t flip, uint8_t *to) {
    const uint8_t *rows[DOT_DEPTH];
    memcpy(rows, shared_rows, sizeof rows);
    FOR_PIECES(total, VECTOR_BYTES, interleave_some(rows, first, count, flip, to));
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

#define Q8_KERNELS                                                                                 \
    { PRODUCT_KERNELS("q8", DOT_DEPTH), pack_rescaler, stage, interleave, SUM_ROWS }

#endif
