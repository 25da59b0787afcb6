// The float product for compressed weights. See kernels/compressed.h.
//
// With many rows, each panel is dequantised once, into scratch memory, and gemm's tiles multiply by
// that. With few rows, the tiles here dequantise in registers. Both get the very floats that
// DEQUANTIZE would give, and sum them in the same order.

#ifndef MIDGE_KERNELS_GENERIC_WEIGHT_ONLY_H
#define MIDGE_KERNELS_GENERIC_WEIGHT_ONLY_H

#include "kernels/generic/compressed_panels.h"

enum {
    FLOAT16_BITS = 16,
    WEIGHT_ONLY_HEADER_BYTES = COMPRESSED_HEADER_BYTES + COMPRESSED_ROW_BYTES, // With the scales.
};

typedef struct {
    i32s zero_point;
    f32s scale;
} column_formats;

INLINE column_formats load_column_formats(const uint8_t *panel, size_t vector) {
    const uint8_t *bias = panel + vector * VECTOR_BYTES;
    return (column_formats){i32_load(bias + COMPRESSED_ROW_BYTES),
                            load_floats(bias + COMPRESSED_HEADER_BYTES, LANES)};
}

// Gives weight number `index` of the words at `weights`, for one vector of columns.
INLINE f32s dequantize_weights(size_t bits, const uint8_t *weights, size_t vector, size_t index,
                               column_formats formats) {
    if (bits == FLOAT16_BITS)
        return load_float16(weights, index * MIDGE_COMPRESSED_VECTORS + vector);
    const size_t above = 32 - bits - (index % 4 * 8 + index / 4 * bits);
    const i32s at_top =
        i32_shift_left(i32_load(weights + vector * VECTOR_BYTES), i32_splat((int32_t)above));
    const i32s stored = i32_shift_right(at_top, i32_splat((int32_t)(32 - bits)));
    return f32_multiply(f32_from_i32(i32_sub(stored, formats.zero_point)), formats.scale);
}

// Few rows ----------------------------------------------------------------------------------------

INLINE void weight_only_tile(size_t height, size_t bits, const midge_compressed_product *job,
                             const uint8_t *panel, size_t first_row, size_t first_column) {
    enum { VECTORS = MIDGE_COMPRESSED_VECTORS };
    column_formats formats[VECTORS];
    f32s sums[2 * VECTORS];
    UNROLLED
    for (size_t i = 0; i < VECTORS; i++) {
        formats[i] = load_column_formats(panel, i);
        sums[i] = sums[VECTORS + i] = load_floats(panel + i * VECTOR_BYTES, LANES);
    }
    const size_t depth = job->layout.block_words * (32 / bits);
    const float *input = (const float *)(const void *)job->input + first_row * depth;
    const uint8_t *weights = panel + WEIGHT_ONLY_HEADER_BYTES;
    for (const float *end = input + depth; input != end; weights += COMPRESSED_ROW_BYTES) {
        prefetch_stream(weights, COMPRESSED_ROW_BYTES);
        UNROLLED
        for (size_t index = 0; index < 32 / bits; index++, input++) {
            UNROLLED
            for (size_t i = 0; i < VECTORS; i++) {
                const f32s weight = dequantize_weights(bits, weights, i, index, formats[i]);
                UNROLLED
                for (size_t row = 0; row < height; row++)
                    sums[row * VECTORS + i] =
                        accumulate(sums[row * VECTORS + i], f32_splat(input[row * depth]), weight);
            }
        }
    }
    UNROLLED
    for (size_t i = 0; i < height * VECTORS; i++) {
        const quarter part = quarter_of(job->columns - first_column, i % VECTORS);
        uint8_t *output = job->output + (first_row + i / VECTORS) * job->output_stride;
        store_sums(output + (first_column + part.first) * sizeof(float), sums[i], part.count,
                   job->epilogue.range);
    }
}

INLINE void weight_only_few_rows(size_t bits, const midge_compressed_product *job) {
    const uint8_t *panel = job->panels;
    for (size_t first = 0; first < job->columns; first += COMPRESSED_COLUMNS) {
        for (size_t row = 0; row + 2 <= job->rows; row += 2)
            weight_only_tile(2, bits, job, panel, row, first);
        if (job->rows % 2)
            weight_only_tile(1, bits, job, panel, job->rows - 1, first);
        panel += compressed_panel_bytes(&job->layout);
    }
}

// Many rows ---------------------------------------------------------------------------------------

// Writes some vectors of a compressed panel as a panel for gemm.
INLINE void dequantize_panel(size_t bits, const uint8_t *panel, size_t column_words,
                             size_t first_vector, size_t vectors, uint8_t *to) {
    const size_t step = vectors * VECTOR_BYTES;
    memcpy(to, panel + first_vector * VECTOR_BYTES, step);
    to += step;
    const uint8_t *weights = panel + WEIGHT_ONLY_HEADER_BYTES;
    for (size_t word = 0; word < column_words; word++, weights += COMPRESSED_ROW_BYTES) {
        for (size_t i = 0; i < vectors; i++) {
            const column_formats formats = load_column_formats(panel, first_vector + i);
            UNROLLED
            for (size_t index = 0; index < 32 / bits; index++)
                store_floats(to + index * step + i * VECTOR_BYTES,
                             dequantize_weights(bits, weights, first_vector + i, index, formats),
                             LANES);
        }
        to += 32 / bits * step;
    }
}

INLINE void weight_only_many_rows(size_t bits, const midge_compressed_product *job) {
    const size_t depth = job->layout.block_words * (32 / bits),
                 bytes = compressed_panel_bytes(&job->layout);
    uint32_t offsets[MIDGE_MAX_COMPRESSED_ROWS];
    for (size_t row = 0; row < job->rows; row++)
        offsets[row] = (uint32_t)(row * depth * sizeof(float));
    const midge_gemm product = {job->input,
                                offsets,
                                offsets,
                                (uint32_t)job->rows,
                                1,
                                (uint32_t)depth,
                                .epilogue = job->epilogue};
    block at = {job->scratch, .rows = job->rows, .sums_stride = job->output_stride,
                .prefetch_step = prefetch_step(&product, (uint32_t)(PANEL_COLUMNS * bits / 8))};
    for (size_t first = 0; first < job->columns; first += PANEL_COLUMNS) {
        const size_t columns = MIDGE_MIN(job->columns - first, PANEL_COLUMNS),
                     vectors = midge_divide_up(columns, LANES),
                     skipped = first % COMPRESSED_COLUMNS;
        const uint8_t *panel = job->panels + first / COMPRESSED_COLUMNS * bytes;
        dequantize_panel(bits, panel, job->layout.block_words, skipped / LANES, vectors,
                         job->scratch);
        at.last_lanes = (columns - 1) % LANES + 1;
        at.sums = job->output + first * sizeof(float);
        at.next_panel = (uintptr_t)panel + bytes + bytes / COMPRESSED_COLUMNS * skipped;
        gemm_block(&product, at, vectors);
    }
}

#define WEIGHT_ONLY(bits)                                                                          \
    static NOT_INLINE void weight_only_##bits(const midge_compressed_product *job) {               \
        if (job->rows <= MIDGE_FEW_COMPRESSED_ROWS)                                                \
            weight_only_few_rows(bits, job);                                                       \
        else                                                                                       \
            weight_only_many_rows(bits, job);                                                      \
    }

WEIGHT_ONLY(2)
WEIGHT_ONLY(4)
WEIGHT_ONLY(8)
WEIGHT_ONLY(16)

static void multiply_weight_only(const midge_compressed_product *job) {
    static void (*const by_bits[])(const midge_compressed_product *) = {
        [2] = weight_only_2, [4] = weight_only_4, [8] = weight_only_8, [16] = weight_only_16};
    by_bits[job->layout.bits](job);
}

#endif
