// The gemm and depthwise loops, shared by floats and integers. They work on *tiles* of a few rows,
// whose accumulators stay in registers. The file that includes this must first define:
//
//     words                           a vector of words
//     load_words, load_some_words
//     row_word, accumulate_row_word   one word, and its products with a vector of them
//     accumulate, add_row_term        arithmetic on a vector of sums
//     store_sums                      which may clamp them to a range
//     HEADER_WORDS

#ifndef MIDGE_KERNELS_GENERIC_PRODUCTS_H
#define MIDGE_KERNELS_GENERIC_PRODUCTS_H

#include "kernels/generic/gemm_step.h"

enum {
    STEP_BYTES = STEP_WORDS * MIDGE_WORD_BYTES,
    PANEL_STEP_BYTES = PANEL_COLUMNS * STEP_BYTES, // The weights that one step of a tile reads.
    MAX_TILE_VECTORS = MIDGE_MAX(TILE_ROWS * PANEL_VECTORS, NARROW_TILE_ROWS *(PANEL_VECTORS - 1)),
};

// A range of rows to multiply by one panel, and where to store their sums.
typedef struct {
    const uint8_t *panel;
    size_t first_row;
    size_t rows;
    size_t last_lanes; // How many lanes are in use in the last vector of a row.
    uint8_t *sums;
    size_t sums_stride;
    // Only for gemm. Each step of a tall tile prefetches this many more bytes of the next panel.
    size_t prefetch_step;
    uintptr_t next_panel;
    const uint8_t
        *starts; // If not NULL, the sums start from these and not from the panel's biases.
} block;

INLINE size_t panel_bytes(size_t vectors, size_t words_in_column) {
    return vectors * (HEADER_WORDS + words_in_column) * VECTOR_BYTES;
}

// Matrix products ---------------------------------------------------------------------------------

// Spreads the prefetching evenly over all of the job's tiles, so that none waits for memory.
INLINE size_t prefetch_step(const midge_gemm *job, uint32_t step_bytes) {
    const uint32_t tiles = job->rows / TILE_ROWS;
    return tiles ? MIDGE_MIN((step_bytes + tiles - 1) / tiles, CACHE_LINE_BYTES) : 0;
}

// The microkernel. A tall tile prefetches the next panel. A short one needs its own weights
// faster than that, since it does less with each.
INLINE void sum_tile(size_t height, size_t vectors, const midge_gemm *job, const block *at,
                     words *sums) {
    const size_t share = (size_t)job->runs * job->run_words / STEP_WORDS * at->prefetch_step;
    uintptr_t upcoming = at->next_panel + at->first_row / TILE_ROWS * share;
    const uint8_t *rows[MAX_TILE_VECTORS];
    UNROLLED
    for (size_t row = 0; row < height; row++)
        rows[row] = as_computed(job->input + job->row_offsets[at->first_row + row]);
    const uint8_t *starts = at->starts ? at->starts : at->panel;
    UNROLLED
    for (size_t i = 0; i < (height + height % STEP_WORDS) * vectors; i++)
        sums[i] = load_words(starts + i % vectors * VECTOR_BYTES);
    swap_layout(height, vectors, sums);

    // One loop walks all the runs, since two would need more registers than x86 has.
    const uint8_t *weights = at->panel + panel_bytes(vectors, 0);
    const uint32_t *run = job->run_offsets;
    size_t offset = *run, end = offset + (size_t)job->run_words * MIDGE_WORD_BYTES;
    for (;;) {
        multiply_step(height, vectors, rows, offset, weights, sums);
        if (vectors == PANEL_VECTORS && height == TILE_ROWS)
            prefetch(upcoming += at->prefetch_step);
        else if (vectors == PANEL_VECTORS)
            prefetch_stream(weights, PANEL_STEP_BYTES);
        weights += vectors * STEP_WORDS * VECTOR_BYTES;
        offset += STEP_BYTES;
        if (offset != end)
            continue;
        if (++run == job->run_offsets + job->runs)
            break;
        offset = *run;
        end = offset + (size_t)job->run_words * MIDGE_WORD_BYTES;
    }

    swap_layout(height, vectors, sums);
    if (job->row_terms) {
        UNROLLED
        for (size_t i = 0; i < height * vectors; i++)
            sums[i] = add_row_term(sums[i], job->row_terms[at->first_row + i / vectors]);
    }
}

INLINE void gemm_tile(size_t height, size_t vectors, const midge_gemm *job, const block *at) {
    words sums[MAX_TILE_VECTORS];
    sum_tile(height, vectors, job, at, sums);
    const midge_range range = job->epilogue.range;
    const block to = *at;
    UNROLLED
    for (size_t i = 0; i < height * vectors; i++)
        store_sums(to.sums + i / vectors * to.sums_stride + i % vectors * VECTOR_BYTES, sums[i],
                   (i + 1) % vectors ? LANES : to.last_lanes, range);
}

// Computes as many whole tiles as the block holds, and removes their rows from the block.
INLINE void gemm_tiles(size_t height, size_t vectors, const midge_gemm *job, block *at) {
    while (at->rows >= height) {
        gemm_tile(height, vectors, job, at);
        at->first_row += height;
        at->rows -= height;
        at->sums += height * at->sums_stride;
    }
}

// Each shape of tile has its own function. Otherwise compilers would spill the accumulators.
#define GEMM_TILES(name, height, vectors)                                                          \
    static NOT_INLINE void name(const midge_gemm *job, block *at) {                                \
        if ((vectors) <= PANEL_VECTORS)                                                            \
            gemm_tiles(height, MIDGE_MIN(vectors, PANEL_VECTORS), job, at);                        \
    }

#define GEMM_BLOCK(vectors)                                                                        \
    GEMM_TILES(gemm_tall_##vectors, (vectors) < PANEL_VECTORS ? NARROW_TILE_ROWS : TILE_ROWS,      \
               vectors)                                                                            \
    GEMM_TILES(gemm_4_by_##vectors, 4, vectors)                                                    \
    GEMM_TILES(gemm_3_by_##vectors, 3, vectors)                                                    \
    GEMM_TILES(gemm_2_by_##vectors, 2, vectors)                                                    \
    GEMM_TILES(gemm_1_by_##vectors, 1, vectors)

GEMM_BLOCK(1)
GEMM_BLOCK(2)
GEMM_BLOCK(3)
GEMM_BLOCK(4)

#define GEMM_HEIGHTS(vectors)                                                                      \
    {                                                                                              \
        gemm_tall_##vectors, gemm_1_by_##vectors, gemm_2_by_##vectors, gemm_3_by_##vectors,        \
            gemm_4_by_##vectors                                                                    \
    }

INLINE void gemm_block(const midge_gemm *job, block at, size_t vectors) {
    static void (*const tiles[][5])(const midge_gemm *, block *) = {
        GEMM_HEIGHTS(1), GEMM_HEIGHTS(2), GEMM_HEIGHTS(3), GEMM_HEIGHTS(4)};
    // A tile of one or two rows is slow. So such a remainder joins the last whole tile, and the two
    // are split more evenly: 6 + 2 rows become 4 + 4.
    const size_t tall = vectors < PANEL_VECTORS ? NARROW_TILE_ROWS : TILE_ROWS;
    // NOLINTNEXTLINE(misc-redundant-expression): the two differ on some instruction sets.
    const size_t over = vectors < PANEL_VECTORS ? at.rows % NARROW_TILE_ROWS : at.rows % TILE_ROWS;
    size_t rest = over && over <= 2 && at.rows > tall ? tall + over : over;
    at.rows -= rest;
    if (at.rows)
        tiles[vectors - 1][0](job, &at);
    while (rest) {
        at.rows = rest == 5 ? 3 : MIDGE_MIN(rest, 4);
        rest -= at.rows;
        tiles[vectors - 1][at.rows](job, &at);
    }
}

// Depthwise convolutions --------------------------------------------------------------------------

// A tile's rows are pixels here. `offset` is the bytes from each tap's input to the first pixel.
INLINE void depthwise_tile(size_t height, size_t lanes, const midge_depthwise *job, const block *at,
                           size_t offset) {
    words sums[NARROW_TILE_ROWS];
    UNROLLED
    for (size_t pixel = 0; pixel < height; pixel++)
        sums[pixel] = load_words(at->panel);
    for (const midge_tap *tap = job->taps; tap != job->taps + job->tap_count; tap++) {
        const words weight = load_words(at->panel + panel_bytes(1, tap->word));
        UNROLLED
        for (size_t pixel = 0; pixel < height; pixel++)
            sums[pixel] = accumulate(
                sums[pixel],
                load_some_words(tap->input + offset + pixel * job->input_stride, lanes), weight);
    }
    const midge_range range = job->epilogue.range;
    const block to = *at;
    UNROLLED
    for (size_t pixel = 0; pixel < height; pixel++)
        store_sums(to.sums + pixel * to.sums_stride, sums[pixel], lanes, range);
}

// Computes one tile for each vector of channels, from `first_channel` on.
INLINE void depthwise_tiles(size_t height, const midge_depthwise *job, block at,
                            size_t first_channel, size_t channels) {
    const size_t offset =
        job->input_offset + at.first_row * job->input_stride + first_channel * MIDGE_WORD_BYTES;
    FOR_PIECES(channels, LANES, {
        depthwise_tile(height, count, job, &at, offset + first * MIDGE_WORD_BYTES);
        at.panel += panel_bytes(1, job->words);
        at.sums += VECTOR_BYTES;
    });
}

#define DEPTHWISE_TILES(height)                                                                    \
    static NOT_INLINE void depthwise_##height(const midge_depthwise *job, const block *at,         \
                                              size_t first_channel, size_t channels) {             \
        if ((height) <= NARROW_TILE_ROWS)                                                          \
            depthwise_tiles(MIDGE_MIN(height, NARROW_TILE_ROWS), job, *at, first_channel,          \
                            channels);                                                             \
    }

DEPTHWISE_TILES(1)
DEPTHWISE_TILES(2)
DEPTHWISE_TILES(3)
DEPTHWISE_TILES(4)
DEPTHWISE_TILES(5)
DEPTHWISE_TILES(6)
DEPTHWISE_TILES(7)
DEPTHWISE_TILES(8)

INLINE void depthwise_block(const midge_depthwise *job, block at, size_t first_channel,
                            size_t channels) {
    static void (*const tiles[])(const midge_depthwise *, const block *, size_t,
                                 size_t) = {depthwise_1, depthwise_2, depthwise_3, depthwise_4,
                                            depthwise_5, depthwise_6, depthwise_7, depthwise_8};
    while (at.rows) {
        // Avoid a short last tile, which has too few accumulators to hide the multiply latency.
        const size_t height = at.rows >= (size_t)2 * NARROW_TILE_ROWS ? NARROW_TILE_ROWS
                              : at.rows > NARROW_TILE_ROWS            ? at.rows / 2
                                                                      : at.rows;
        tiles[height - 1](job, &at, first_channel, channels);
        at.first_row += height;
        at.rows -= height;
        at.sums += height * at.sums_stride;
    }
}

#ifndef MANY_ROWS_KERNELS
#define MANY_ROWS_KERNELS NULL
#endif

#define PRODUCT_KERNELS(type, word_depth)                                                          \
    {                                                                                              \
        .gemm = gemm, .depthwise = depthwise,                                                      \
        .gemm_name = KERNEL_NAME("gemm_" type "_" TEXT(TILE_ROWS) "x" TEXT(PANEL_COLUMNS)),        \
        .depthwise_name = KERNEL_NAME("depthwise_" type), .lanes = LANES,                          \
        .panel_vectors = PANEL_VECTORS, .tile_rows = TILE_ROWS, .depth = (word_depth),             \
        .step_words = STEP_WORDS, .header_words = HEADER_WORDS, .many_rows = MANY_ROWS_KERNELS,    \
    }

#endif
