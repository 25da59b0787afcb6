// The kernels that scale each row of floats by something that they sum along it: softmax, its
// logarithm, and L2 and local response normalisation.
//
// Each pass over a row waits for the result of the one before. So several rows go through each pass
// together, and then share one vector for their sums.

#ifndef MIDGE_KERNELS_GENERIC_SCALED_ROWS_H
#define MIDGE_KERNELS_GENERIC_SCALED_ROWS_H

#include "kernels/generic/functions.h"
#include "kernels/generic/reducers.h"

// As many as stay in the cache from one pass to the next.
INLINE size_t rows_together(size_t depth) {
    enum { CACHED_FLOATS = 3072 };
    return MIDGE_MAX(MIDGE_MIN(CACHED_FLOATS / depth, LANES), 1);
}

// At least the first `count` lanes are right.
INLINE f32s load_row_piece(const float *from, size_t count, const float *end) {
    return count == LANES ? load_floats(from, LANES)
                          : f32_from_bits(load_before((const uint8_t *)end, (const uint8_t *)from,
                                                      VECTOR_BYTES, count * sizeof(float)));
}

INLINE f32s only_first(f32s x, size_t count) {
    return count == LANES
               ? x
               : f32_from_bits(i32_and(f32_bits(x), mask_of_bytes(count * sizeof(float))));
}

static NOT_INLINE f32s sum_each(const i32s sums[LANES]) {
    return f32_from_bits(combine_across(MIDGE_SUM_F32, sums));
}

// output = (input - offset) * factor - last_offset.
INLINE void rescale_row(const float *input, size_t depth, const float *end, f32s offset,
                        f32s factor, f32s last_offset, float *output) {
    FOR_PIECES(depth, LANES,
               store_floats(
                   output + first,
                   f32_sub(f32_multiply(f32_sub(load_row_piece(input + first, count, end), offset),
                                        factor),
                           last_offset),
                   count));
}

static NOT_INLINE void multiply_rows_by(const float *input, size_t rows, size_t depth,
                                        const float *factors, float *output) {
    const f32s zero = f32_splat(0.0f);
    for (size_t i = 0; i < rows; i++)
        rescale_row(input + i * depth, depth, input + rows * depth, zero, f32_splat(factors[i]),
                    zero, output + i * depth);
}

// Softmax -----------------------------------------------------------------------------------------

// `output` is NULL if only the sum is wanted.
INLINE f32s exponentiate_piece(const float *input, size_t count, const float *end, f32s greatest,
                               f32s beta, float *output) {
    const f32s e =
        exp_nonpositive(f32_multiply(f32_sub(load_row_piece(input, count, end), greatest), beta));
    if (output)
        store_floats(output, e, count);
    return only_first(e, count);
}

INLINE void softmax_of_group(bool is_log, const float *input, size_t rows, size_t depth, float beta,
                             float *output) {
    const float *end = input + rows * depth;
    float greatest[LANES], scales[LANES];
    store_floats(greatest, f32_splat(-INFINITY), LANES);
    reduce_max_f32(&(midge_reduce_job){.input = (const uint8_t *)input,
                                       .end = (const uint8_t *)end,
                                       .items = {rows, depth * sizeof(float)},
                                       .groups = {1},
                                       .terms = {depth, sizeof(float)},
                                       .columns = 1,
                                       .totals = greatest});
    // For a row of one vector, `sums` holds the numerators, so they need not be stored.
    const bool stores_numerators = !is_log && depth > LANES;
    i32s sums[LANES];
    for (size_t i = 0; i < LANES; i++) {
        f32s sum = f32_splat(0.0f);
        if (i < rows)
            FOR_PIECES(
                depth, LANES,
                sum = f32_add(sum, exponentiate_piece(input + i * depth + first, count, end,
                                                      f32_splat(greatest[i]), f32_splat(beta),
                                                      stores_numerators ? output + i * depth + first
                                                                        : NULL)));
        sums[i] = f32_bits(sum);
    }
    const f32s totals = sum_each(sums);
    store_floats(scales, is_log ? f32_log(totals) : f32_divide(f32_splat(1.0f), totals), LANES);
    for (size_t i = 0; is_log && i < rows; i++)
        rescale_row(input + i * depth, depth, end, f32_splat(greatest[i]), f32_splat(beta),
                    f32_splat(scales[i]), output + i * depth);
    if (stores_numerators)
        multiply_rows_by(output, rows, depth, scales, output);
    for (size_t i = 0; !is_log && !stores_numerators && i < rows; i++)
        store_floats(output + i * depth, f32_multiply(f32_from_bits(sums[i]), f32_splat(scales[i])),
                     depth);

    for (size_t i = 0; i < rows; i++) { // A row that is all masked is uniform.
        if (greatest[i] != -INFINITY)
            continue;
        const f32s share = f32_splat(is_log ? -logf((float)depth) : 1.0f / (float)depth);
        FOR_PIECES(depth, LANES, store_floats(output + i * depth + first, share, count));
    }
}

INLINE void softmax_in_groups(bool is_log, const midge_float_rows job, float beta) {
    const size_t together = rows_together(job.depth);
    for (size_t row = 0; row < job.rows; row += together)
        softmax_of_group(is_log, job.input + row * job.depth, MIDGE_MIN(job.rows - row, together),
                         job.depth, beta, job.output + row * job.depth);
}

static void softmax_rows(const midge_float_rows *job, float beta) {
    softmax_in_groups(false, *job, beta);
}

static void log_softmax_rows(const midge_float_rows *job, float beta) {
    softmax_in_groups(true, *job, beta);
}

// L2 normalisation --------------------------------------------------------------------------------

INLINE f32s add_squares(f32s sum, const float *input, size_t count, const float *end) {
    const f32s x = only_first(load_row_piece(input, count, end), count);
    return f32_multiply_add(sum, x, x);
}

static void normalize_l2(const midge_float_rows *shared_job, float least_norm) {
    const midge_float_rows job = *shared_job;
    const size_t together = rows_together(job.depth);
    for (size_t row = 0; row < job.rows; row += together) {
        const size_t rows = MIDGE_MIN(job.rows - row, together);
        const float *input = job.input + row * job.depth, *end = input + rows * job.depth;
        i32s sums[LANES];
        for (size_t i = 0; i < LANES; i++) {
            f32s sum = f32_splat(0.0f);
            if (i < rows)
                FOR_PIECES(job.depth, LANES,
                           sum = add_squares(sum, input + i * job.depth + first, count, end));
            sums[i] = f32_bits(sum);
        }
        float factors[LANES];
        const f32s norms = f32_max(f32_splat(least_norm), f32_sqrt(sum_each(sums)));
        store_floats(factors, f32_divide(f32_splat(1.0f), norms), LANES);
        multiply_rows_by(input, rows, job.depth, factors, job.output + row * job.depth);
    }
}

// Local response normalisation --------------------------------------------------------------------

// `squares` starts `radius` places before the piece.
INLINE f32s local_factor(const float *squares, const midge_local_response *response) {
    f32s sum = f32_splat(0.0f);
    for (size_t i = 0; i <= 2 * response->radius; i++)
        sum = f32_add(sum, load_floats(squares + i, LANES));
    const f32s base = f32_multiply_add(f32_splat(response->bias), f32_splat(response->alpha), sum);
    if (response->beta == 0.5f)
        return f32_divide(f32_splat(1.0f), f32_sqrt(base));
    return f32_exp(f32_multiply(f32_log(base), f32_splat(-response->beta)));
}

static void normalize_locally(const midge_float_rows *shared_job,
                              const midge_local_response *shared_response) {
    const midge_float_rows job = *shared_job;
    const midge_local_response response = *shared_response;
    // Zeros lie on both sides of the row's squares.
    float squares[MIDGE_LONGEST_LOCAL_ROW + LANES];
    memset(squares, 0, (job.depth + 2 * response.radius + LANES) * sizeof *squares);
    const float *end = job.input + job.rows * job.depth;
    for (size_t row = 0; row < job.rows; row++) {
        const float *input = job.input + row * job.depth;
        FOR_PIECES(job.depth, LANES,
                   store_floats(squares + response.radius + first,
                                add_squares(f32_splat(0.0f), input + first, count, end), LANES));
        FOR_PIECES(job.depth, LANES,
                   store_floats(job.output + row * job.depth + first,
                                f32_multiply(load_row_piece(input + first, count, end),
                                             local_factor(squares + first, &response)),
                                count));
    }
}

#endif
