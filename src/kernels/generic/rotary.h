// The kernel for rotary embedding.

#ifndef MIDGE_KERNELS_GENERIC_ROTARY_H
#define MIDGE_KERNELS_GENERIC_ROTARY_H

#include "kernels/generic/elements.h"

INLINE f32s times_table(f32s x, const float *table, size_t count) {
    return f32_multiply(x, load_floats(table, count));
}

INLINE void rotate_piece(const midge_rotary_rows *job, size_t row, size_t column, size_t count) {
    const size_t at = 2 * row * job->half + column, for_a = row * job->table_stride + column;
    const size_t for_b = for_a + job->table_second_half;
    const f32s a = load_floats(job->input + at, count);
    const f32s b = load_floats(job->input + at + job->half, count);
    const f32s new_a = f32_sub(times_table(a, job->cosines + for_a, count),
                               times_table(b, job->sines + for_a, count));
    const f32s new_b = f32_add(times_table(b, job->cosines + for_b, count),
                               times_table(a, job->sines + for_b, count));
    store_floats(job->output + at, new_a, count);
    store_floats(job->output + at + job->half, new_b, count);
}

static void rotate(const midge_rotary_rows *shared_job) {
    const midge_rotary_rows job = *shared_job;
    for (size_t row = 0; row < job.rows; row++)
        FOR_PIECES(job.half, LANES, rotate_piece(&job, row, first, count));
}

#endif
