// gemm for kernels whose elements have 16 bits, on weights that are stored as bytes.
//
// With many rows, each panel is widened once, into scratch memory, and the ordinary tiles multiply
// by that. With few rows, that would take longer than the products, so the tiles here widen the
// weights in registers.

#ifndef MIDGE_KERNELS_GENERIC_BYTE_WEIGHTS_H
#define MIDGE_KERNELS_GENERIC_BYTE_WEIGHTS_H

enum { BYTE_TILE_ROWS = 4 };

INLINE size_t byte_panel_bytes(const midge_gemm *job) {
    return panel_bytes(PANEL_VECTORS, midge_divide_up((size_t)job->runs * job->run_words, 2));
}

// Few rows ----------------------------------------------------------------------------------------

// Multiplies one word of each row by the first or the second pair of bytes in each word of weights.
INLINE void multiply_pairs(size_t height, size_t vectors, const uint8_t *const *rows, size_t offset,
                           const uint8_t *weights, size_t pair, i32s *sums) {
    i32s columns[PANEL_VECTORS];
    UNROLLED
    for (size_t i = 0; i < vectors; i++)
        columns[i] = widen_pair(i32_load(weights + i * VECTOR_BYTES), pair, 0);
    UNROLLED
    for (size_t row = 0; row < height; row++) {
        const i32s input = load_row_word(rows[row] + offset);
        UNROLLED
        for (size_t i = 0; i < vectors; i++)
            sums[row * vectors + i] =
                in_register(dot_row_word(sums[row * vectors + i], input, columns[i]));
    }
}

// The weights keep their zero point here. The job's row_terms correct for it.
INLINE void byte_tile(size_t height, size_t vectors, const midge_gemm *job, const block *at) {
    const uint8_t *rows[BYTE_TILE_ROWS];
    i32s sums[BYTE_TILE_ROWS * PANEL_VECTORS];
    UNROLLED
    for (size_t row = 0; row < height; row++)
        rows[row] = as_computed(job->input + job->row_offsets[at->first_row + row]);
    UNROLLED
    for (size_t i = 0; i < height * vectors; i++)
        sums[i] = add_row_term(i32_load(at->panel + i % vectors * VECTOR_BYTES),
                               job->row_terms[at->first_row + i / vectors]);

    const uint8_t *weights = at->panel + panel_bytes(vectors, 0);
    for (size_t run = 0; run < job->runs; run++) {
        size_t offset = job->run_offsets[run];
        const size_t end = offset + (size_t)job->run_words * MIDGE_WORD_BYTES;
        if (run * job->run_words % 2) { // The run starts in the middle of a word of weights.
            multiply_pairs(height, vectors, rows, offset, weights, 1, sums);
            offset += MIDGE_WORD_BYTES;
            weights += vectors * VECTOR_BYTES;
        }
        for (; offset + MIDGE_WORD_BYTES < end; offset += (size_t)2 * MIDGE_WORD_BYTES) {
            prefetch_stream(weights, vectors * VECTOR_BYTES);
            multiply_pairs(height, vectors, rows, offset, weights, 0, sums);
            multiply_pairs(height, vectors, rows, offset + MIDGE_WORD_BYTES, weights, 1, sums);
            weights += vectors * VECTOR_BYTES;
        }
        if (offset < end)
            multiply_pairs(height, vectors, rows, offset, weights, 0, sums);
    }
    uint8_t *to = at->sums;
    UNROLLED
    for (size_t i = 0; i < height * vectors; i++)
        i32_store(to + i * VECTOR_BYTES, sums[i]);
}

#define BYTE_TILE(height, vectors)                                                                 \
    static NOT_INLINE void bytes_##height##_by_##vectors(const midge_gemm *job, const block *at) { \
        if ((vectors) <= PANEL_VECTORS)                                                            \
            byte_tile(height, MIDGE_MIN(vectors, PANEL_VECTORS), job, at);                         \
    }

#define BYTE_TILES(vectors) BYTE_TILE(1, vectors) BYTE_TILE(2, vectors) BYTE_TILE(4, vectors)
#define BYTE_HEIGHTS(vectors)                                                                      \
    { bytes_1_by_##vectors, bytes_2_by_##vectors, bytes_4_by_##vectors }

BYTE_TILES(1)
BYTE_TILES(2)
BYTE_TILES(3)
BYTE_TILES(4)

INLINE void byte_block(const midge_gemm *job, block at, size_t vectors) {
    static void (*const tiles[][3])(const midge_gemm *, const block *) = {
        BYTE_HEIGHTS(1), BYTE_HEIGHTS(2), BYTE_HEIGHTS(3), BYTE_HEIGHTS(4)};
    while (at.rows) {
        const size_t height = at.rows == 3 ? 2 : MIDGE_MIN(at.rows, BYTE_TILE_ROWS);
        tiles[vectors - 1][height / 2](job, &at);
        at.first_row += height;
        at.rows -= height;
        at.sums += height * at.sums_stride;
    }
}

static void gemm_few_rows(const midge_gemm *given, uint8_t zero_point) {
    int32_t terms[MIDGE_MAX_FEW_ROWS];
    sum_rows(given, given->run_words * DOT_DEPTH, -zero_point, terms);
    midge_gemm job = *given;
    job.row_terms = terms;
    block at = {job.weights};
    for (size_t first = 0; first < job.columns; first += PANEL_COLUMNS) {
        gemm_panel(&job, first, at.panel, at, byte_block);
        at.panel += byte_panel_bytes(&job);
    }
}

// Many rows ---------------------------------------------------------------------------------------

// Copies the biases and widens the weights. It leaves out the rescalers between them.
INLINE void widen_panel(const uint8_t *panel, size_t vectors, size_t column_words,
                        uint8_t zero_point, uint8_t *wide) {
    const size_t step = vectors * VECTOR_BYTES;
    for (size_t i = 0; i < step; i += VECTOR_BYTES)
        i32_store(wide + i, i32_load(panel + i));
    panel += panel_bytes(vectors, 0);
    wide += panel_bytes(vectors, 0);
    for (size_t word = 0; word < column_words; word += 2, panel += step, wide += 2 * step) {
        for (size_t i = 0; i < step; i += VECTOR_BYTES) {
            const i32s bytes = i32_load(panel + i);
            i32_store(wide + i, widen_pair(bytes, 0, zero_point));
            i32_store(wide + step + i, widen_pair(bytes, 1, zero_point));
        }
    }
}

static void gemm_bytes(const midge_gemm *job, uint8_t zero_point, uint8_t *scratch) {
    if (job->rows <= MIDGE_MAX_FEW_ROWS) {
        gemm_few_rows(job, zero_point);
        return;
    }
    const size_t column_words = (size_t)job->runs * job->run_words;
    const uint8_t *panel = job->weights;
    block at = {scratch, .prefetch_step = prefetch_step(job, PANEL_STEP_BYTES / 2)};
    for (size_t first = 0; first < job->columns; first += PANEL_COLUMNS) {
        const size_t vectors = midge_divide_up(job->columns - first, LANES);
        if (vectors >= PANEL_VECTORS)
            widen_panel(panel, PANEL_VECTORS, column_words, zero_point, scratch);
        else
            widen_panel(panel, vectors, column_words, zero_point, scratch);
        at.next_panel = (uintptr_t)panel + byte_panel_bytes(job);
        gemm_panel(job, first, panel, at, gemm_block);
        panel += byte_panel_bytes(job);
    }
}

#endif
