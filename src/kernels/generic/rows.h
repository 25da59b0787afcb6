// The kernels that work along a row of floats.

#ifndef MIDGE_KERNELS_GENERIC_ROWS_H
#define MIDGE_KERNELS_GENERIC_ROWS_H

#include "kernels/generic/functions.h"

// The first `count` lanes of x, and the rest of `filler`.
INLINE f32s first_lanes(f32s x, size_t count, f32s filler) {
    static const float numbers[MIDGE_MAX_LANES] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                   8, 9, 10, 11, 12, 13, 14, 15};
    return count == LANES
               ? x
               : f32_where_less(load_floats(numbers, LANES), f32_splat((float)count), x, filler);
}

// Reduces a row to one vector. Four independent accumulators hide the latency of `fold`.
INLINE f32s fold_row(const float *row, size_t length, f32s start, f32s (*fold)(f32s, f32s)) {
    f32s totals[4] = {start, start, start, start};
    size_t done = 0;
    for (; done + (size_t)4 * LANES <= length; done += (size_t)4 * LANES) {
        UNROLLED
        for (size_t i = 0; i < 4; i++)
            totals[i] = fold(load_floats(row + done + i * LANES, LANES), totals[i]);
    }
    FOR_PIECES(length - done, LANES,
               totals[0] = fold(first_lanes(load_floats(row + done + first, count), count, start),
                                totals[0]));
    return fold(fold(totals[0], totals[1]), fold(totals[2], totals[3]));
}

static void sum_rows(const float *input, size_t rows, size_t length, float divisor, float *sums) {
    for (size_t row = 0; row < rows; row++)
        sums[row] =
            f32_total(fold_row(input + row * length, length, f32_splat(0.0f), f32_add)) / divisor;
}

INLINE f32s exponentiate(const float *input, size_t count, f32s greatest, f32s beta,
                         float *output) {
    const f32s e =
        exp_nonpositive(f32_multiply(f32_sub(load_floats(input, count), greatest), beta));
    store_floats(output, e, count);
    return first_lanes(e, count, f32_splat(0.0f));
}

static float exponentiate_row(const float *input, size_t length, float beta, float *output) {
    const f32s masked = f32_splat(-INFINITY);
    const float most = f32_greatest(fold_row(input, length, masked, f32_max_number));
    if (most == -INFINITY) { // The row is all masked, unless it holds NaN.
        const bool has_nan = isnan(f32_total(fold_row(input, length, masked, f32_add)));
        const f32s weight = f32_splat(has_nan ? NAN : 1.0f);
        FOR_PIECES(length, LANES, store_floats(output + first, weight, count));
        return (float)length;
    }
    const f32s greatest = f32_splat(most);
    f32s sums = f32_splat(0.0f);
    FOR_PIECES(length, LANES,
               sums = f32_add(sums, exponentiate(input + first, count, greatest, f32_splat(beta),
                                                 output + first)));
    return f32_total(sums);
}

static void scale_row(const float *input, size_t length, float factor, float *output) {
    const f32s factors = f32_splat(factor);
    FOR_PIECES(length, LANES,
               store_floats(output + first,
                            f32_multiply(load_floats(input + first, count), factors), count));
}

INLINE f32s fill_lanes(f32s x, i32s mask, bool fills_where, f32s fill) {
    return f32_where_less(f32_splat(0.0f), f32_from_i32(mask), fills_where ? fill : x,
                          fills_where ? x : fill);
}

static void fill_masked(float *row, size_t length, const uint8_t *mask, bool fills_where,
                        float fill) {
    FOR_PIECES(
        length, LANES,
        store_floats(row + first,
                     fill_lanes(load_floats(row + first, count), load_widened(mask + first, count),
                                fills_where, f32_splat(fill)),
                     count));
}

INLINE void multiply_rows(size_t rows, const float *weights, size_t stride, const float *vector,
                          size_t count, f32s *totals) {
    const f32s factors = load_floats(vector, count);
    UNROLLED
    for (size_t row = 0; row < rows; row++)
        totals[row] =
            f32_multiply_add(totals[row], factors, load_floats(weights + row * stride, count));
}

INLINE void add_rows(size_t rows, const float *weights, size_t stride, size_t length,
                     const float *vector, float *sums) {
    f32s totals[4] = {f32_splat(0.0f), f32_splat(0.0f), f32_splat(0.0f), f32_splat(0.0f)};
    FOR_PIECES(length, LANES,
               multiply_rows(rows, weights + first, stride, vector + first, count, totals));
    UNROLLED
    for (size_t row = 0; row < rows; row++)
        sums[row] += f32_total(totals[row]);
}

static void add_product_f32(midge_matrix matrix, const float *vector, float *sums) {
    const float *weights = matrix.weights;
    const size_t length = (size_t)matrix.columns;
    size_t row = 0;
    for (; row + 4 <= (size_t)matrix.rows; row += 4)
        add_rows(4, weights + row * length, length, length, vector, sums + row);
    for (; row < (size_t)matrix.rows; row++)
        add_rows(1, weights + row * length, length, length, vector, sums + row);
}

INLINE void prefetch_floats(const float *start, size_t count) {
    for (size_t done = 0; done < count * sizeof(float); done += CACHE_LINE_BYTES)
        prefetch((uintptr_t)start + done);
}

// How far ahead to prefetch. A language model's cache comes from main memory, in short pieces.
enum { PREFETCHED_FLOATS = 1024, PREFETCHED_ROWS = 16 };

// For a right matrix with contiguous columns: each output is a dot product.
INLINE void dot_columns(size_t columns, const midge_unpacked_product *job, size_t first) {
    const midge_float_matrix *right = &job->right;
    const size_t ahead = first + MIDGE_MAX(columns, PREFETCHED_FLOATS / (right->rows + 1));
    for (size_t i = ahead; i < MIDGE_MIN(ahead + columns, right->columns); i++)
        prefetch_floats(right->start + i * right->column_stride, right->rows);
    for (size_t row = 0; row < job->rows; row++) {
        float sums[4] = {0};
        add_rows(columns, right->start + first * right->column_stride, right->column_stride,
                 right->rows, job->left + row * job->left_stride, sums);
        memcpy(job->output + row * job->output_stride + first, sums, columns * sizeof *sums);
    }
}

// For a right matrix with contiguous rows: each output row is a weighted sum of those rows.
INLINE void weigh_rows(size_t vectors, size_t lanes, const midge_unpacked_product *job,
                       size_t first) {
    const midge_float_matrix *right = &job->right;
    for (size_t row = 0; row < job->rows; row++) {
        f32s sums[4] = {f32_splat(0.0f), f32_splat(0.0f), f32_splat(0.0f), f32_splat(0.0f)};
        for (size_t i = 0; i < right->rows; i++) {
            const f32s factor = f32_splat(job->left[row * job->left_stride + i]);
            const float *from = right->start + i * right->row_stride + first;
            if (!row && i + PREFETCHED_ROWS < right->rows)
                prefetch_floats(from + PREFETCHED_ROWS * right->row_stride, vectors * LANES);
            UNROLLED
            for (size_t k = 0; k < vectors; k++)
                sums[k] = f32_multiply_add(sums[k], factor, load_floats(from + k * LANES, lanes));
        }
        UNROLLED
        for (size_t k = 0; k < vectors; k++)
            store_floats(job->output + row * job->output_stride + first + k * LANES, sums[k],
                         lanes);
    }
}

static void multiply_unpacked(const midge_unpacked_product *shared_job) {
    const midge_unpacked_product job = *shared_job;
    const size_t columns = job.right.columns;
    size_t done = 0;
    if (job.right.row_stride == 1) {
        for (; done + 4 <= columns; done += 4)
            dot_columns(4, &job, done);
        for (; done < columns; done++)
            dot_columns(1, &job, done);
        return;
    }
    for (; done + (size_t)4 * LANES <= columns; done += (size_t)4 * LANES)
        weigh_rows(4, LANES, &job, done);
    FOR_PIECES(columns - done, LANES, weigh_rows(1, count, &job, done + first));
}

#endif
