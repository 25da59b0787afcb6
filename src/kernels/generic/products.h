// The loops of gemm and depthwise. The file that includes this has defined, for its type:
//
//     words, load_words, splat_word   a vector of words
//     accumulate, add_row_term        arithmetic on a vector of sums
//     finish_tile, output_bytes       from sums to outputs
//     HEADER_WORDS

#ifndef MIDGE_KERNELS_GENERIC_PRODUCTS_H
#define MIDGE_KERNELS_GENERIC_PRODUCTS_H

INLINE void start_tile(const tile *at, words *sums) {
    UNROLLED
    for (size_t i = 0; i < at->rows * at->vectors; i++)
        sums[i] = load_words(at->panel + i % at->vectors * VECTOR_BYTES);
}

INLINE void multiply_word(const tile *at, const uint8_t *const *rows, size_t offset,
                          const uint8_t *weights, words *sums) {
    words columns[PANEL_VECTORS];
    UNROLLED
    for (size_t vector = 0; vector < at->vectors; vector++)
        columns[vector] = load_words(weights + vector * VECTOR_BYTES);
    UNROLLED
    for (size_t row = 0; row < at->rows; row++) {
        const words input = splat_word(rows[row] + offset);
        UNROLLED
        for (size_t vector = 0; vector < at->vectors; vector++) {
            words *sum = &sums[row * at->vectors + vector];
            *sum = accumulate(*sum, input, columns[vector]);
        }
    }
}

INLINE void gemm_tile(const midge_gemm *job, tile *at, size_t first_row) {
    const uint8_t *rows[MAX_TILE_VECTORS];
    UNROLLED
    for (size_t row = 0; row < at->rows; row++)
        rows[row] = job->input + job->row_offsets[first_row + row];
    words sums[MAX_TILE_VECTORS];
    start_tile(at, sums);

    const uint8_t *weights = at->panel + at->vectors * HEADER_WORDS * VECTOR_BYTES;
    // Successive tiles fetch the next panel between them, so that it never waits for memory.
    const size_t panel_rows = HEADER_WORDS + (size_t)job->runs * job->run_words;
    const size_t ahead =
        (panel_rows * at->vectors + first_row / at->rows % at->vectors) * VECTOR_BYTES;
    const uint32_t *run = job->run_offsets, *runs_end = run + job->runs;
    do {
        size_t offset = *run;
        const size_t end = offset + (size_t)job->run_words * MIDGE_WORD_BYTES;
        do {
            multiply_word(at, rows, offset, weights, sums);
            if (at->vectors == PANEL_VECTORS && at->rows > 1)
                prefetch((uintptr_t)weights + ahead);
            weights += at->vectors * VECTOR_BYTES;
            offset += MIDGE_WORD_BYTES;
        } while (offset != end);
    } while (++run != runs_end);

    if (job->row_terms) {
        UNROLLED
        for (size_t i = 0; i < at->rows * at->vectors; i++)
            sums[i] = add_row_term(sums[i], job->row_terms[first_row + i / at->vectors]);
    }
    at->formats = job->row_formats ? job->row_formats + first_row : NULL;
    finish_tile(at, sums);
}

// Does as many tiles of `rows` as fit from `row` on, and returns the next row.
INLINE size_t gemm_tiles(const midge_gemm *job, tile at, size_t rows, size_t row) {
    at.rows = rows;
    at.output += row * at.output_stride;
    for (; row + rows <= job->rows; row += rows, at.output += rows * at.output_stride)
        gemm_tile(job, &at, row);
    return row;
}

INLINE void gemm_panel(const midge_gemm *job, tile at, size_t vectors) {
    const size_t rows = vectors == PANEL_VECTORS ? TILE_ROWS : NARROW_TILE_ROWS;
    at.vectors = vectors;
    gemm_tiles(job, at, 1, gemm_tiles(job, at, rows / 2, gemm_tiles(job, at, rows, 0)));
}

static void gemm(const midge_gemm *shared_job) {
    const midge_gemm job = *shared_job; // So that no store can seem to change it.
    const size_t column_bytes =
        (HEADER_WORDS + (size_t)job.runs * job.run_words) * MIDGE_WORD_BYTES;
    for (size_t first = 0; first < job.columns; first += PANEL_COLUMNS) {
        const size_t columns = MIDGE_MIN(job.columns - first, PANEL_COLUMNS);
        const tile at = {
            .last_lanes = (columns - 1) % LANES + 1,
            .panel = job.weights + first * column_bytes,
            .output = job.output + first * output_bytes(&job.epilogue),
            .output_stride = job.output_stride,
            .epilogue = &job.epilogue,
            .format_stride = 1,
        };
        // Not a loop, since Clang declines to unroll one this large.
        _Static_assert(PANEL_VECTORS == 2 || PANEL_VECTORS == 4, "a width has no case");
        const size_t vectors = midge_divide_up(columns, LANES);
        if (vectors == PANEL_VECTORS)
            gemm_panel(&job, at, PANEL_VECTORS);
        else if (PANEL_VECTORS == 2 || vectors == 1)
            gemm_panel(&job, at, 1);
        else if (vectors == 2)
            gemm_panel(&job, at, 2);
        else
            gemm_panel(&job, at, 3);
    }
}

INLINE void depthwise_tile(const midge_depthwise *job, const tile *at, size_t offset) {
    words sums[MAX_TILE_VECTORS];
    start_tile(at, sums);
    const uint8_t *weights = at->panel + (size_t)HEADER_WORDS * VECTOR_BYTES;
    const uint8_t *const *tap = job->taps, *const *taps_end = tap + job->tap_count;
    do {
        const words weight = load_words(weights);
        UNROLLED
        for (size_t pixel = 0; pixel < at->rows; pixel++)
            sums[pixel] = accumulate(sums[pixel],
                                     load_words(*tap + offset + pixel * job->input_stride), weight);
        weights += VECTOR_BYTES;
    } while (++tap != taps_end);
    finish_tile(at, sums);
}

// All the channels of some pixels.
INLINE void depthwise_pixels(const midge_depthwise *job, size_t first, size_t pixels) {
    tile at = {
        .rows = pixels,
        .vectors = 1,
        .panel = job->weights,
        .output = job->output + first * job->output_stride,
        .output_stride = job->output_stride,
        .epilogue = &job->epilogue,
        .formats = job->input_format,
    };
    for (size_t channel = 0; channel < job->channels; channel += LANES) {
        at.last_lanes = MIDGE_MIN(job->channels - channel, LANES);
        depthwise_tile(job, &at,
                       job->input_offset + first * job->input_stride + channel * MIDGE_WORD_BYTES);
        at.panel += ((size_t)HEADER_WORDS + job->tap_count) * VECTOR_BYTES;
        at.output += LANES * output_bytes(&job->epilogue);
    }
}

static void depthwise(const midge_depthwise *shared_job) {
    const midge_depthwise job = *shared_job;
    size_t first = 0;
    for (; first + NARROW_TILE_ROWS <= job.pixels; first += NARROW_TILE_ROWS)
        depthwise_pixels(&job, first, NARROW_TILE_ROWS);
    UNROLLED
    for (size_t rest = 1; rest < NARROW_TILE_ROWS; rest++) {
        if (rest == job.pixels - first)
            depthwise_pixels(&job, first, rest);
    }
}

#define PRODUCT_KERNELS(type, word_depth)                                                          \
    {                                                                                              \
        .gemm = gemm, .depthwise = depthwise,                                                      \
        .gemm_name = KERNEL_NAME("gemm_" type "_" TEXT(TILE_ROWS) "x" TEXT(PANEL_COLUMNS)),        \
        .depthwise_name = KERNEL_NAME("depthwise_" type), .lanes = LANES,                          \
        .panel_vectors = PANEL_VECTORS, .tile_rows = TILE_ROWS, .depth = (word_depth),             \
        .header_words = HEADER_WORDS,                                                              \
    }

#endif
