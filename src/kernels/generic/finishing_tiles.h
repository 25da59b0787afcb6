// Tiles of gemm that turn their sums into bytes while those are still in registers. That saves the
// separate pass of finish.h, which in a layer with few inputs takes as long as the products.

#ifndef MIDGE_KERNELS_GENERIC_FINISHING_TILES_H
#define MIDGE_KERNELS_GENERIC_FINISHING_TILES_H

INLINE size_t tall_tile_rows(size_t vectors) {
    return vectors < PANEL_VECTORS ? NARROW_TILE_ROWS : TILE_ROWS;
}

// Computes the first `to.rows` rows of one panel, which are a whole number of tall tiles.
INLINE void finishing_tiles(midge_rescaling rescaling, size_t vectors, const midge_gemm *job,
                            block at, const epilogue_job to) {
    const size_t height = tall_tile_rows(vectors), together = 4 / vectors;
    const midge_q8 format = job->epilogue.format;
    const size_t columns = vectors == PANEL_VECTORS ? PANEL_COLUMNS : to.columns;
    for (at.first_row = 0; at.first_row < to.rows; at.first_row += height) {
        i32s sums[MAX_TILE_VECTORS];
        sum_tile(height, vectors, job, &at, sums);
        const uint8_t *rescaler = as_computed(to.rescalers);
        UNROLLED
        for (size_t vector = 0; vector < vectors; vector++) {
            UNROLLED
            for (size_t i = vector; i < height * vectors; i += vectors)
                sums[i] = rescale(sums[i], rescaler + vector * RESCALER_BYTES, rescaling);
        }
        UNROLLED
        for (size_t row = 0; row < height; row += together) {
            const size_t rows = MIDGE_MIN(together, height - row);
            i32s values[4];
            UNROLLED
            for (size_t i = 0; i < 4; i++)
                values[i] = sums[row * vectors + MIDGE_MIN(i, rows * vectors - 1)];
            store_rows(vectors, rows, columns, narrow(values, format),
                       to.output + (at.first_row + row) * to.output_stride, to.output_stride);
        }
    }
}

#define FINISHING_TILES(name, rescaling, vectors)                                                  \
    static NOT_INLINE void name##_##vectors(const midge_gemm *job, const block *at,                \
                                            const epilogue_job *to) {                              \
        if ((vectors) <= PANEL_VECTORS)                                                            \
            finishing_tiles(rescaling, MIDGE_MIN(vectors, PANEL_VECTORS), job, *at, *to);          \
    }

#define FINISHING_WIDTH(vectors)                                                                   \
    FINISHING_TILES(rectified_tiles, MIDGE_RESCALE_RECTIFIED, vectors)                             \
    FINISHING_TILES(signed_tiles, MIDGE_RESCALE_SIGNED, vectors)

FINISHING_WIDTH(1)
FINISHING_WIDTH(2)
FINISHING_WIDTH(3)
FINISHING_WIDTH(4)

// Computes and finishes as many of a panel's first rows as suit these tiles, and returns how many.
INLINE size_t finish_in_registers(const midge_gemm *job, const block *at, epilogue_job to,
                                  size_t vectors) {
    static void (*const tiles[][4])(const midge_gemm *, const block *, const epilogue_job *) = {
        [MIDGE_RESCALE_RECTIFIED] = {rectified_tiles_1, rectified_tiles_2, rectified_tiles_3,
                                     rectified_tiles_4},
        [MIDGE_RESCALE_SIGNED] = {signed_tiles_1, signed_tiles_2, signed_tiles_3, signed_tiles_4},
    };
    if (job->epilogue.rescaling > MIDGE_RESCALE_SIGNED ||
        (vectors == PANEL_VECTORS && to.columns != PANEL_COLUMNS))
        return 0;
    // As in gemm_block, a remainder of one or two rows joins the last whole tile.
    const size_t tall = tall_tile_rows(vectors), over = job->rows % (uint32_t)tall;
    to.rows = job->rows - (over && over <= 2 && job->rows > tall ? tall + over : over);
    if (to.rows)
        tiles[job->epilogue.rescaling][vectors - 1](job, at, &to);
    return to.rows;
}

#endif
