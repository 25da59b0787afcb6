// What the kernels of kernels/many_rows.h share.

#ifndef MIDGE_KERNELS_GENERIC_MANY_ROWS_H
#define MIDGE_KERNELS_GENERIC_MANY_ROWS_H

#include "kernels/generic/finish.h"
#include "kernels/many_rows.h"

enum {
    HEADER_VECTORS = 1 + RESCALER_VECTORS, // For each vector of a panel's columns.
    MAX_INPUT_WORDS = 1 << 20,             // Larger jobs would need too much scratch memory.
};

// Scratch memory needs VECTOR_BYTES to spare for this.
INLINE uint8_t *align_scratch(uint8_t *scratch) {
    return scratch + (VECTOR_BYTES - (uintptr_t)scratch % VECTOR_BYTES) % VECTOR_BYTES;
}

// Turns the sums of some rows into outputs. `panel` is the one whose first column is
// `first_column`.
INLINE void finish_rows(const midge_gemm *job, const uint8_t *panel, size_t first_column,
                        size_t first_row, size_t rows, const uint8_t *sums) {
    const size_t columns = MIDGE_MIN(job->columns - first_column, PANEL_COLUMNS);
    const epilogue_job part = {
        .sums = sums,
        .rows = rows,
        .columns = columns,
        .rescalers = panel + midge_round_up(columns, LANES) * MIDGE_WORD_BYTES,
        .rescaler_stride = RESCALER_BYTES,
        .formats = job->row_formats ? job->row_formats + first_row : NULL,
        .format_stride = 1,
        .output = job->output + first_row * job->output_stride +
                  first_column * output_bytes(&job->epilogue),
        .output_stride = job->output_stride,
    };
    finish(&part, &job->epilogue);
}

#endif
