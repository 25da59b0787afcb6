// The kernel that transposes a matrix.

#ifndef MIDGE_KERNELS_GENERIC_TRANSPOSES_H
#define MIDGE_KERNELS_GENERIC_TRANSPOSES_H

#include "kernels/generic/row_copies.h"

// Square blocks -----------------------------------------------------------------------------------

// Swaps the odd elements of `a` with the even elements of `b`. They have `bits` bits, 8 or 16.
INLINE void swap_elements(i32s *a, i32s *b, int32_t bits) {
    const i32s even = i32_splat(bits == 8 ? 0x00FF00FF : 0xFFFF), shift = i32_splat(bits);
    const i32s difference = i32_and(i32_xor(i32_shift_right(*a, shift), *b), even);
    *a = i32_xor(*a, i32_shift_left(difference, shift));
    *b = i32_xor(*b, difference);
}

// Transposes the small squares that the same word of 2 or 4 neighbouring rows makes.
INLINE void transpose_within_words(size_t size, i32s *rows) {
    if (size == 2) {
        swap_elements(&rows[0], &rows[1], 16);
    } else if (size == 1) {
        swap_elements(&rows[0], &rows[1], 8);
        swap_elements(&rows[2], &rows[3], 8);
        swap_elements(&rows[0], &rows[2], 16);
        swap_elements(&rows[1], &rows[3], 16);
    }
}

// A block has VECTOR_BYTES / size rows and columns.
INLINE void transpose_block(size_t size, const uint8_t *from, ptrdiff_t from_stride, uint8_t *to,
                            ptrdiff_t to_stride) {
    const size_t per_word = MIDGE_WORD_BYTES / size;
    i32s words[MIDGE_WORD_BYTES][LANES];
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++) {
        i32s rows[MIDGE_WORD_BYTES];
        UNROLLED
        for (size_t i = 0; i < per_word; i++) {
            from = as_computed(lane || i ? from + from_stride : from);
            rows[i] = i32_load(from);
        }
        transpose_within_words(size, rows);
        UNROLLED
        for (size_t i = 0; i < per_word; i++)
            words[i][lane] = rows[i];
    }
    NOT_UNROLLED
    for (size_t i = 0; i < per_word; i++) {
        i32s columns[LANES];
        UNROLLED
        for (size_t lane = 0; lane < LANES; lane++)
            columns[lane] = words[i][lane];
        transpose(columns);
        UNROLLED
        for (size_t lane = 0; lane < LANES; lane++)
            i32_store(to + (ptrdiff_t)(lane * per_word + i) * to_stride, columns[lane]);
    }
}

// The last block of a row or column overlaps the one before it.
INLINE void transpose_in_blocks(size_t size, const midge_move *job) {
    enum { BAND_ROWS = 256 }; // Few enough that their cache lines last until the next block.
    const size_t side = VECTOR_BYTES / size, columns = job->row_bytes / size;
    for (size_t band = 0; band < job->rows; band += BAND_ROWS) {
        for (size_t x = 0; x < columns; x += side) {
            const size_t column = MIDGE_MIN(x, columns - side);
            for (size_t y = band; y < MIDGE_MIN(band + BAND_ROWS, job->rows); y += side) {
                const size_t row = MIDGE_MIN(y, job->rows - side);
                transpose_block(size, job->from + (ptrdiff_t)row * job->from_stride + column * size,
                                job->from_stride,
                                job->to + (ptrdiff_t)column * job->to_stride + row * size,
                                job->to_stride);
            }
        }
    }
}

// Matrices that are lower or narrower than a block ------------------------------------------------

// Loads a vector with one column in each word, from the 1, 2 or 4 rows that start at `row`.
INLINE i32s load_strip_words(size_t size, const uint8_t *from, ptrdiff_t stride, size_t row,
                             size_t height, size_t width) {
    i32s words = i32_splat(0);
    UNROLLED
    for (size_t i = 0; i < MIDGE_WORD_BYTES / size; i++) {
        if (row + i >= height)
            break;
        const uint8_t *start = from + (ptrdiff_t)(row + i) * stride;
        i32s elements = size == 1 ? load_widened(start, width) : load_bytes(start, width * size);
        if (size == 2)
            elements = i32_and(widen_int16s(elements), i32_splat(UINT16_MAX));
        words = i32_xor(words, i32_shift_left(elements, i32_splat((int32_t)(8 * size * i))));
    }
    return words;
}

// A strip has up to LANES columns, each up to a vector high. It loads `loaded` columns, and stores
// `stored` bytes for each of its own. Those may be more than it has, since whole vectors are
// faster.
INLINE void transpose_strip(size_t size, const midge_move *job, const uint8_t *from, uint8_t *to,
                            size_t height, size_t width, size_t loaded, size_t stored) {
    i32s words[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        words[i] = load_strip_words(size, from, job->from_stride, i * MIDGE_WORD_BYTES / size,
                                    height, loaded);
    transpose(words);
    UNROLLED
    for (size_t i = 0; i < LANES; i++) {
        if (i >= width)
            break;
        store_bytes(to + (ptrdiff_t)i * job->to_stride, words[i], stored);
    }
}

INLINE void transpose_in_strips(size_t size, const midge_move *job) {
    const size_t columns = job->row_bytes / size, tall = VECTOR_BYTES / size;
    const size_t height = MIDGE_MIN(job->rows, tall), width = MIDGE_MIN(columns, LANES);
    const bool has_gaps = job->to_stride != (ptrdiff_t)(job->rows * size);
    for (size_t x = 0; x < columns; x += LANES) {
        const size_t column = MIDGE_MIN(x, columns - width);
        for (size_t y = 0; y < job->rows; y += tall) {
            const size_t row = MIDGE_MIN(y, job->rows - height);
            const uint8_t *from = job->from + (ptrdiff_t)row * job->from_stride + column * size;
            uint8_t *to = job->to + (ptrdiff_t)column * job->to_stride + row * size;
            // The excess of a load must stay within later rows, and that of a store likewise.
            const ptrdiff_t source_left = (ptrdiff_t)(job->rows - row - height) * job->from_stride;
            const size_t destination_left = (columns - column - width) * height * size;
            if ((width == LANES || source_left >= (ptrdiff_t)(LANES * size)) &&
                (height == tall || (!has_gaps && destination_left >= VECTOR_BYTES)))
                transpose_strip(size, job, from, to, height, width, LANES, VECTOR_BYTES);
            else
                transpose_strip(size, job, from, to, height, width, width, height * size);
        }
    }
}

// Matrices with at most 4 rows or columns ---------------------------------------------------------

// The compiler turns this loop into vector loads and shuffles, since `rows` is a constant.
INLINE void interleave(size_t size, size_t rows, const uint8_t *restrict from, ptrdiff_t stride,
                       uint8_t *restrict to, size_t columns) {
    for (size_t column = 0; column < columns; column++) {
        UNROLLED
        for (size_t row = 0; row < rows; row++)
            memcpy(to + (column * rows + row) * size,
                   from + (ptrdiff_t)row * stride + column * size, size);
    }
}

INLINE void interleave_rows(size_t size, const midge_move job) {
    if (job.rows == 2)
        interleave(size, 2, job.from, job.from_stride, job.to, job.row_bytes / size);
    else if (job.rows == 3)
        interleave(size, 3, job.from, job.from_stride, job.to, job.row_bytes / size);
    else
        interleave(size, 4, job.from, job.from_stride, job.to, job.row_bytes / size);
}

// Returns false if the matrix is not that thin.
static bool transpose_thin(const midge_move *job, size_t size) {
    enum { THIN = 4, PICKED_ROWS = 1024 };
    const size_t columns = job->row_bytes / size;
    if (job->rows > 1 && job->rows <= THIN && job->to_stride == (ptrdiff_t)(job->rows * size)) {
        if (size == 1)
            interleave_rows(1, *job);
        else if (size == 2)
            interleave_rows(2, *job);
        else
            interleave_rows(MIDGE_WORD_BYTES, *job);
        return true;
    }
    if (job->rows <= THIN) {
        copy_planes(
            &(midge_move){job->from, (ptrdiff_t)size, job->to, job->to_stride, columns, size},
            &(midge_planes){job->rows, job->from_stride, (ptrdiff_t)size});
        return true;
    }
    for (size_t row = 0; columns <= THIN && row < job->rows; row += PICKED_ROWS)
        copy_planes(&(midge_move){job->from + (ptrdiff_t)row * job->from_stride, job->from_stride,
                                  job->to + row * size, (ptrdiff_t)size,
                                  MIDGE_MIN(job->rows - row, PICKED_ROWS), size},
                    &(midge_planes){columns, (ptrdiff_t)size, job->to_stride});
    return columns <= THIN;
}

// Any matrix --------------------------------------------------------------------------------------

INLINE void transpose_matrix(size_t size, const midge_move job) {
    if (job.rows * size >= VECTOR_BYTES && job.row_bytes >= VECTOR_BYTES)
        transpose_in_blocks(size, &job);
    else
        transpose_in_strips(size, &job);
}

static void transpose_any(const midge_move *job, size_t size) {
    if (transpose_thin(job, size))
        return;
    if (size == 1)
        transpose_matrix(1, *job);
    else if (size == 2)
        transpose_matrix(2, *job);
    else
        transpose_matrix(MIDGE_WORD_BYTES, *job);
}

#endif
