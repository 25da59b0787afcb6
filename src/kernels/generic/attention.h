// The kernels of kernels/attention.h.

#ifndef MIDGE_KERNELS_GENERIC_ATTENTION_H
#define MIDGE_KERNELS_GENERIC_ATTENTION_H

#include "kernels/generic/functions.h"

// Gathering and scattering ------------------------------------------------------------------------

// Transposes `count` floats, from `first` on, of at most LANES arrays.
INLINE void gather_square(const float *const *arrays, size_t columns, size_t first, size_t count,
                          f32s factor, float *tile) {
    i32s square[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        square[i] =
            i < columns ? load_bytes(arrays[i] + first, count * sizeof(float)) : i32_splat(0);
    transpose(square);
    UNROLLED
    for (size_t i = 0; i < LANES; i++) {
        if (i < count)
            store_floats(tile + (first + i) * MIDGE_TILE_STRIDE,
                         f32_multiply(f32_from_bits(square[i]), factor), LANES);
    }
}

static void gather_columns(const float *const *arrays, size_t columns, size_t length, float factor,
                           float *tile) {
    for (size_t done = 0; done < columns; done += LANES)
        FOR_PIECES(length, LANES,
                   gather_square(arrays + done, columns - done, first, count, f32_splat(factor),
                                 tile + done));
}

INLINE void scatter_square(const float *tile, size_t columns, size_t first, size_t count,
                           f32s factors, float *const *arrays) {
    i32s square[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i++) {
        const f32s row = i < count ? load_floats(tile + (first + i) * MIDGE_TILE_STRIDE, LANES)
                                   : f32_splat(0.0f);
        square[i] = f32_bits(f32_multiply(row, factors));
    }
    transpose(square);
    UNROLLED
    for (size_t i = 0; i < LANES; i++) {
        if (i < columns)
            store_bytes(arrays[i] + first, square[i], count * sizeof(float));
    }
}

static void scatter_columns(const float *tile, size_t columns, size_t length, const float *divisors,
                            float *const *arrays) {
    const f32s one = f32_splat(1.0f);
    for (size_t done = 0; done < columns; done += LANES) {
        const f32s factors = divisors ? f32_divide(one, load_floats(divisors + done, LANES)) : one;
        FOR_PIECES(
            length, LANES,
            scatter_square(tile + done, columns - done, first, count, factors, arrays + done));
    }
}

// Products ----------------------------------------------------------------------------------------

// The microkernel: `height` rows by `vectors` vectors of the output, from `row` and `column` on.
INLINE void multiply_block(size_t height, size_t vectors, const midge_tile_product *job, size_t row,
                           size_t column) {
    f32s sums[TILE_ROWS * PANEL_VECTORS];
    UNROLLED
    for (size_t i = 0; i < height * vectors; i++)
        sums[i] = f32_splat(0.0f);
    const size_t row_stride = job->left.row_stride, column_stride = job->left.column_stride;
    const float *left = job->left.start + row * row_stride, *right = job->right + column;
    for (size_t term = 0; term < job->left.columns; term++) {
        f32s terms[PANEL_VECTORS];
        UNROLLED
        for (size_t i = 0; i < vectors; i++)
            terms[i] = load_floats(right + term * MIDGE_TILE_STRIDE + i * LANES, LANES);
        UNROLLED
        for (size_t y = 0; y < height; y++) {
            const f32s factor = f32_splat(left[term * column_stride + y * row_stride]);
            UNROLLED
            for (size_t i = 0; i < vectors; i++)
                sums[y * vectors + i] = f32_multiply_add(sums[y * vectors + i], factor, terms[i]);
        }
    }

    float *output = job->output + row * MIDGE_TILE_STRIDE + column;
    if (job->factors) {
        UNROLLED
        for (size_t i = 0; i < height * vectors; i++)
            sums[i] = f32_multiply_add(
                sums[i], load_floats(job->factors + column + i % vectors * LANES, LANES),
                load_floats(output + i / vectors * MIDGE_TILE_STRIDE + i % vectors * LANES, LANES));
    }
    UNROLLED
    for (size_t i = 0; i < height * vectors; i++)
        store_floats(output + i / vectors * MIDGE_TILE_STRIDE + i % vectors * LANES, sums[i],
                     LANES);
}

// Computes blocks of one height for as long as they fit, and returns the next row.
INLINE size_t multiply_blocks(size_t height, size_t vectors, const midge_tile_product *job,
                              size_t row, size_t column) {
    for (; row + height <= job->left.rows; row += height)
        multiply_block(height, vectors, job, row, column);
    return row;
}

INLINE void multiply_panel(size_t vectors, const midge_tile_product *job, size_t column) {
    size_t row = multiply_blocks(TILE_ROWS, vectors, job, 0, column);
    row = multiply_blocks(4, vectors, job, row, column);
    row = multiply_blocks(2, vectors, job, row, column);
    multiply_blocks(1, vectors, job, row, column);
}

static void multiply(const midge_tile_product *shared_job) {
    const midge_tile_product job = *shared_job;
    const size_t columns = midge_round_up(job.columns, LANES);
    size_t column = 0;
    for (; column + PANEL_COLUMNS <= columns; column += PANEL_COLUMNS)
        multiply_panel(PANEL_VECTORS, &job, column);
    for (; PANEL_VECTORS > 2 && column + (size_t)2 * LANES <= columns; column += (size_t)2 * LANES)
        multiply_panel(2, &job, column);
    if (column < columns)
        multiply_panel(1, &job, column);
}

// Softmax -----------------------------------------------------------------------------------------

INLINE f32s greatest_in_column(const float *scores, size_t keys, f32s start) {
    f32s greatest[4] = {start, start, start, start}; // Four, to hide the latency.
    size_t key = 0;
    for (; key + 4 <= keys; key += 4) {
        UNROLLED
        for (size_t i = 0; i < 4; i++)
            greatest[i] = f32_max_number(load_floats(scores + (key + i) * MIDGE_TILE_STRIDE, LANES),
                                         greatest[i]);
    }
    for (; key < keys; key++)
        greatest[0] =
            f32_max_number(load_floats(scores + key * MIDGE_TILE_STRIDE, LANES), greatest[0]);
    return f32_max(f32_max(greatest[0], greatest[1]), f32_max(greatest[2], greatest[3]));
}

INLINE f32s weight_of(f32s score, f32s greatest, f32s beta) {
    return exp_nonpositive(f32_multiply(f32_sub(score, greatest), beta));
}

static void exponentiate(float *tile, size_t columns, size_t keys, float beta,
                         midge_running_softmax *softmax) {
    const f32s betas = f32_splat(beta);
    for (size_t column = 0; column < columns; column += LANES) {
        const f32s earlier = load_floats(softmax->greatest + column, LANES);
        const f32s greatest = greatest_in_column(tile + column, keys, earlier);
        f32s total = f32_splat(0.0f);
        for (size_t key = 0; key < keys; key++) {
            float *scores = tile + key * MIDGE_TILE_STRIDE + column;
            const f32s weights = weight_of(load_floats(scores, LANES), greatest, betas);
            store_floats(scores, weights, LANES);
            total = f32_add(total, weights);
        }
        const f32s factors = weight_of(earlier, greatest, betas);
        total = f32_multiply_add(total, factors, load_floats(softmax->totals + column, LANES));
        store_floats(softmax->greatest + column, greatest, LANES);
        store_floats(softmax->totals + column, total, LANES);
        store_floats(softmax->factors + column, factors, LANES);
    }
}

#define ATTENTION_KERNELS                                                                          \
    { gather_columns, scatter_columns, multiply, exponentiate }

#endif
