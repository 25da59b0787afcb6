// One step of gemm's inner loop. It multiplies STEP_WORDS words of each row of a tile by the
// matching words of each column. `sums` has `vectors` accumulators for each row. The caller must
// apply swap_layout to them before the first step and after the last.

#ifndef MIDGE_KERNELS_GENERIC_GEMM_STEP_H
#define MIDGE_KERNELS_GENERIC_GEMM_STEP_H

#if STEP_WORDS == 1

INLINE void swap_layout(size_t height, size_t vectors, words *sums) {
    (void)height, (void)vectors, (void)sums;
}

INLINE void multiply_step(size_t height, size_t vectors, const uint8_t *const *rows, size_t offset,
                          const uint8_t *weights, words *sums) {
    words columns[PANEL_VECTORS];
    UNROLLED
    for (size_t vector = 0; vector < vectors; vector++)
        columns[vector] = load_words(weights + vector * VECTOR_BYTES);
    UNROLLED
    for (size_t row = 0; row < height; row++) {
        const words input = row_word(rows[row] + offset);
        UNROLLED
        for (size_t vector = 0; vector < vectors; vector++)
            sums[row * vectors + vector] =
                accumulate_row_word(sums[row * vectors + vector], input, columns[vector]);
    }
}

#else

// dot_square multiplies two rows by two columns, and gives a 2x2 square of sums in one vector. So
// for each pair of rows, the upper row's vector holds columns 0 and 1 of both rows, and the lower
// row's holds columns 2 and 3. An odd last row is paired with a spare row.
INLINE void swap_layout(size_t height, size_t vectors, i32s *sums) {
    UNROLLED
    for (size_t row = 0; row < height; row += 2) {
        UNROLLED
        for (size_t i = row * vectors; i < (row + 1) * vectors; i++) {
            const i32s upper = sums[i], lower = sums[i + vectors];
            sums[i] = first_halves(upper, lower);
            sums[i + vectors] = second_halves(upper, lower);
        }
    }
}

INLINE void multiply_step(size_t height, size_t vectors, const uint8_t *const *rows, size_t offset,
                          const uint8_t *weights, i32s *sums) {
    i32s inputs[NARROW_TILE_ROWS / 2];
    UNROLLED
    for (size_t row = 0; row < height; row += 2)
        inputs[row / 2] =
            load_halves(rows[row] + offset, rows[MIDGE_MIN(row + 1, height - 1)] + offset);
    UNROLLED
    for (size_t pair = 0; pair < 2 * vectors; pair++) {
        const i32s columns = i32_load(weights + pair * VECTOR_BYTES);
        UNROLLED
        for (size_t row = 0; row < height; row += 2) {
            i32s *square = &sums[(row + pair % 2) * vectors + pair / 2];
            *square = dot_square(*square, inputs[row / 2], columns);
        }
    }
}

#endif

#endif
