// The int8 and uint8 kernels.

#ifndef MIDGE_KERNELS_GENERIC_Q8_H
#define MIDGE_KERNELS_GENERIC_Q8_H

#include "kernels/generic/finish.h"

#ifndef HAS_SIGNED_INPUTS
#define HAS_SIGNED_INPUTS false
#endif

typedef i32s words;

enum {
    HEADER_WORDS = 1 + RESCALER_VECTORS,
    ELEMENT_BYTES = MIDGE_WORD_BYTES / DOT_DEPTH,
};

INLINE i32s load_words(const void *from) {
    return i32_load(from);
}

// Loads a whole vector. Staged inputs have slack after them, and the extra lanes are never output.
INLINE i32s load_some_words(const void *from, size_t count) {
    (void)count;
    return i32_load(from);
}

INLINE i32s row_word(const void *from) {
    return load_row_word(from);
}

INLINE i32s accumulate(i32s sum, i32s input, i32s weight) {
    return dot(sum, input, weight);
}

INLINE i32s accumulate_row_word(i32s sum, i32s word, i32s weights) {
    return dot_row_word(sum, word, weights);
}

INLINE i32s add_row_term(i32s sum, int32_t term) {
    return i32_add(sum, i32_splat(term));
}

INLINE void store_sums(void *to, i32s sums, size_t count, midge_range range) {
    (void)count, (void)range;
    i32_store(to, sums);
}

#include "kernels/generic/products.h"

#include "kernels/generic/finishing_tiles.h"

enum { BLOCK_ROWS = 24, BLOCK_COLUMNS = 4 * LANES }; // Summed before the epilogue runs.

// The last block may have up to 1.5 times BLOCK_ROWS, to avoid a final block of only a few rows.
INLINE size_t block_rows(size_t remaining) {
    return remaining < BLOCK_ROWS * 3 / 2 ? remaining : BLOCK_ROWS;
}

typedef struct {
    _Alignas(VECTOR_BYTES) uint8_t bytes[BLOCK_ROWS * 3 / 2 * BLOCK_COLUMNS * MIDGE_WORD_BYTES];
} block_sums;

// Computes and finishes the panel of columns that starts at column `first`. `multiply` reads the
// weights from at.panel, which is `panel` or a widened copy of it.
INLINE void gemm_panel(const midge_gemm *job, size_t first, const uint8_t *panel, block at,
                       void (*multiply)(const midge_gemm *, block, size_t)) {
    block_sums sums;
    const size_t columns = MIDGE_MIN(job->columns - first, PANEL_COLUMNS),
                 vectors = midge_divide_up(columns, LANES);
    epilogue_job part = {sums.bytes,
                         0,
                         columns,
                         panel + vectors * VECTOR_BYTES,
                         RESCALER_BYTES,
                         .format_stride = 1,
                         .output_stride = job->output_stride};
    at.last_lanes = LANES;
    at.sums = sums.bytes;
    at.sums_stride = vectors * VECTOR_BYTES;
    at.first_row = 0;
    // Copying the structs stalls until their members are stored, which a short product would feel.
    if (multiply == gemm_block && job->rows >= TILE_ROWS) {
        const block whole = at;
        part.output = job->output + first;
        at.first_row = finish_in_registers(job, &whole, part, vectors);
    }
    for (; at.first_row < job->rows; at.first_row += at.rows) {
        part.rows = at.rows = block_rows(job->rows - at.first_row);
        part.formats = job->row_formats ? job->row_formats + at.first_row : NULL;
        part.output =
            job->output + at.first_row * job->output_stride + first * output_bytes(&job->epilogue);
        multiply(job, at, vectors);
        finish(&part, &job->epilogue);
    }
}

static void gemm(const midge_gemm *job) {
    const size_t bytes = panel_bytes(PANEL_VECTORS, (size_t)job->runs * job->run_words);
    block at = {job->weights, .prefetch_step = prefetch_step(job, PANEL_STEP_BYTES)};
    for (size_t first = 0; first < job->columns; first += PANEL_COLUMNS, at.panel += bytes) {
        at.next_panel = (uintptr_t)at.panel + bytes;
        gemm_panel(job, first, at.panel, at, gemm_block);
    }
}

static void depthwise(const midge_depthwise *job) {
    block_sums sums;
    const size_t stride = panel_bytes(1, job->words);
    for (size_t first = 0; first < job->channels; first += BLOCK_COLUMNS) {
        const size_t columns = MIDGE_MIN(job->channels - first, BLOCK_COLUMNS),
                     width = midge_round_up(columns, LANES);
        const uint8_t *panel = job->weights + first / LANES * stride;
        epilogue_job part = {sums.bytes,
                             0,
                             columns,
                             panel + VECTOR_BYTES,
                             stride,
                             job->input_format,
                             .output_stride = job->output_stride};
        for (size_t pixel = 0; pixel < job->pixels; pixel += part.rows) {
            part.rows = block_rows(job->pixels - pixel);
            part.output =
                job->output + pixel * job->output_stride + first * output_bytes(&job->epilogue);
            depthwise_block(
                job, (block){panel, pixel, part.rows, LANES, sums.bytes, width * MIDGE_WORD_BYTES},
                first, width);
            finish(&part, &job->epilogue);
        }
    }
}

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

static void sum_rows(const midge_gemm *job, uint32_t run_elements, int32_t factor, int32_t *terms) {
    const i32s ones = i32_splat(DOT_DEPTH == 4 ? 0x01010101 : 0x00010001);
    const size_t bytes = (size_t)run_elements * ELEMENT_BYTES;
    for (size_t row = 0; row < job->rows; row++) {
        i32s sums = i32_splat(0);
        for (size_t run = 0; run < job->runs; run++) {
            const uint8_t *elements = job->input + job->row_offsets[row] + job->run_offsets[run];
            for (size_t i = 0; i < bytes; i += VECTOR_BYTES)
                sums =
                    dot(sums, load_bytes(elements + i, MIDGE_MIN(bytes - i, VECTOR_BYTES)), ones);
        }
        terms[row] = (int32_t)((uint32_t)factor * (uint32_t)i32_total(sums));
    }
}

#if DOT_DEPTH == 4
#define GEMM_BYTES NULL
#define SUM_ROWS sum_rows
#else
#include "kernels/generic/byte_weights.h"
#define GEMM_BYTES gemm_bytes
#define SUM_ROWS NULL
#endif

#include "kernels/generic/windows.h"

#ifdef PARTIAL_STEPS
#include "kernels/generic/low_bit.h"
#define LOW_BIT_KERNEL multiply_low_bit, PARTIAL_INPUTS_ARE_SIGNED
#else
#define LOW_BIT_KERNEL NULL, false
#endif

#define Q8_KERNELS                                                                                 \
    {                                                                                              \
        PRODUCT_KERNELS("q8", DOT_DEPTH), GEMM_BYTES, pack_rescaler, stage, interleave, SUM_ROWS,  \
            LOW_BIT_KERNEL, HAS_SIGNED_INPUTS, &window_kernels                                     \
    }

#endif
