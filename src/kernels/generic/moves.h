// The kernels that copy, fill and transpose.

#ifndef MIDGE_KERNELS_GENERIC_MOVES_H
#define MIDGE_KERNELS_GENERIC_MOVES_H

#include "kernels/generic/elements.h"

enum { LONG_ROW_BYTES = 1024 }; // For rows this long, calling memcpy is faster.

INLINE void copy_rows_of(const midge_move job, size_t row_bytes) {
    for (ptrdiff_t row = 0; row < (ptrdiff_t)job.rows; row++)
        memcpy(job.to + row * job.to_stride, job.from + row * job.from_stride, row_bytes);
}

static void copy_rows(const midge_move *shared_job) {
    const midge_move job = *shared_job;
    if (job.row_bytes == 1) { // A constant size lets the compiler turn memcpy into one move.
        copy_rows_of(job, 1);
    } else if (job.row_bytes == MIDGE_WORD_BYTES) {
        copy_rows_of(job, MIDGE_WORD_BYTES);
    } else if (job.row_bytes >= LONG_ROW_BYTES) {
        copy_rows_of(job, job.row_bytes);
    } else {
        for (ptrdiff_t row = 0; row < (ptrdiff_t)job.rows; row++) {
            const uint8_t *from = job.from + row * job.from_stride;
            uint8_t *to = job.to + row * job.to_stride;
            FOR_PIECES(job.row_bytes, VECTOR_BYTES,
                       store_bytes(to + first, load_bytes(from + first, count), count));
        }
    }
}

// Loads a vector with one column in each word. A word holds one 4-byte element of row `row`, or one
// byte from each of the four rows that start at `row`.
INLINE i32s load_columns(size_t size, const midge_move *job, const uint8_t *from, size_t row,
                         size_t height, size_t width) {
    i32s columns = i32_splat(0);
    if (size == MIDGE_WORD_BYTES)
        return row < height ? load_bytes(from + (ptrdiff_t)row * job->from_stride, width * size)
                            : columns;
    UNROLLED
    for (size_t i = 0; i < MIDGE_WORD_BYTES; i++) {
        if (row + i < height)
            columns = i32_xor(
                columns,
                i32_shift_left(load_widened(from + (ptrdiff_t)(row + i) * job->from_stride, width),
                               i32_splat((int32_t)(8 * i))));
    }
    return columns;
}

INLINE void transpose_part(size_t size, const midge_move *job, size_t row, size_t height,
                           size_t column, size_t width) {
    const uint8_t *from = job->from + (ptrdiff_t)row * job->from_stride + column * size;
    uint8_t *to = job->to + (ptrdiff_t)column * job->to_stride + row * size;
    i32s rows[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        rows[i] = load_columns(size, job, from, i * MIDGE_WORD_BYTES / size, height, width);
    transpose(rows);
    UNROLLED
    for (size_t i = 0; i < LANES; i++) {
        if (i < width)
            store_bytes(to + (ptrdiff_t)i * job->to_stride, rows[i], height * size);
    }
}

INLINE void transpose_elements(size_t size, const midge_move job) {
    const size_t columns = job.row_bytes / size, tall = VECTOR_BYTES / size;
    for (size_t column = 0; column < columns; column += LANES) {
        for (size_t row = 0; row < job.rows; row += tall) {
            const size_t height = MIDGE_MIN(job.rows - row, tall),
                         width = MIDGE_MIN(columns - column, LANES);
            if (height == tall && width == LANES)
                transpose_part(size, &job, row, tall, column, LANES);
            else
                transpose_part(size, &job, row, height, column, width);
        }
    }
}

static void transpose_words(const midge_move *job) {
    transpose_elements(MIDGE_WORD_BYTES, *job);
}

static void transpose_bytes(const midge_move *job) {
    transpose_elements(1, *job);
}

#endif
