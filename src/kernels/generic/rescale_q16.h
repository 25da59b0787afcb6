// The kernel that turns the sums of an int16 layer into its outputs.

#ifndef MIDGE_KERNELS_GENERIC_RESCALE_Q16_H
#define MIDGE_KERNELS_GENERIC_RESCALE_Q16_H

#include "kernels/generic/elements.h"

// How many rows go down one vector of columns, while its rescaler stays in registers.
enum { RESCALED_ROWS = 8 };

// Some rows of at most one vector of columns.
typedef struct {
    size_t row;
    size_t rows;
    size_t column;
    size_t columns;
} sums_block;

static NOT_INLINE void rescale_scalars(const midge_q16_sums *job, sums_block at) {
    for (size_t row = at.row; row < at.row + at.rows; row++) {
        for (size_t column = at.column; column < at.column + at.columns; column++) {
            const size_t position = job->first_column + column;
            const midge_q16_channel *channel =
                &job->rescalers[position / MIDGE_MAX_LANES].channels[position % MIDGE_MAX_LANES];
            int64_t sum = channel->bias;
            for (size_t part = 0; part < job->parts; part++) {
                const int32_t *low = job->sums + row * job->row_stride + part * job->part_stride;
                sum += low[column];
                sum += job->high_offset ? 256 * (int64_t)low[job->high_offset + column] : 0;
            }
            job->output[row * job->output_stride + column] =
                midge_q16_store(job->is_wide ? midge_rescale_wide(sum, channel->multiplier)
                                             : midge_rescale_sum(sum, channel->multiplier),
                                job->format);
        }
    }
}

typedef enum { NARROW_SUMS, WIDE_SUMS, WIDE_SUMS_WITH_HIGH_PARTS } sums_kind;

// Returns false if vectors cannot give the exact results.
INLINE bool rescale_vectors(sums_kind kind, size_t parts, const midge_q16_sums *job,
                            sums_block at) {
    const size_t position = job->first_column + at.column, lane = position % MIDGE_MAX_LANES;
    const midge_q16_rescaler *by = &job->rescalers[position / MIDGE_MAX_LANES];
    if (by->needs_scalars)
        return false;
    const i32s factors = i32_load(by->factors + lane), shifts = i32_load(by->shifts + lane);
    const i32s biases = i32_load(by->biases + lane);
    const longs offsets =
        longs_from_halves(i32_load(by->low_offsets + lane), i32_load(by->high_offsets + lane));
    const size_t bytes = at.columns * sizeof(int32_t);
    i32s overflows = i32_splat(0);
    for (size_t row = at.row; row < at.row + at.rows; row++) {
        longs total = offsets;
        for (size_t part = 0; part < parts; part++) {
            const int32_t *sums =
                job->sums + row * job->row_stride + part * job->part_stride + at.column;
            const i32s low = load_bytes(sums, bytes);
            const i32s sum = kind == NARROW_SUMS ? i32_add(low, biases) : low;
            total = longs_multiply_add(total, sum, factors);
            if (kind == WIDE_SUMS_WITH_HIGH_PARTS)
                total = longs_multiply_add_256(total, load_bytes(sums + job->high_offset, bytes),
                                               factors);
            if (kind != NARROW_SUMS)
                continue;
            // A negative sum takes 2^31 off, so that its ties round away from zero.
            total = longs_multiply_add(total, i32_and(sum, i32_splat(INT32_MIN)), i32_splat(1));
            overflows = i32_min(overflows, i32_and(i32_xor(sum, low), i32_xor(sum, biases)));
        }
        store_clamped_16(job->output + row * job->output_stride + at.column,
                         i32_shift_right(longs_high_halves(total), shifts), at.columns,
                         job->format);
    }
    return !i32_any_negative(overflows);
}

INLINE void rescale_all(sums_kind kind, size_t parts, const midge_q16_sums *shared_job) {
    const midge_q16_sums job = *shared_job;
    for (size_t row = 0; row < job.rows; row += RESCALED_ROWS) {
        FOR_PIECES(job.columns, LANES, {
            const sums_block at =
                ((sums_block){row, MIDGE_MIN(job.rows - row, RESCALED_ROWS), first, count});
            if (!rescale_vectors(kind, parts, &job, at))
                rescale_scalars(shared_job, at);
        });
    }
}

static void rescale_q16(const midge_q16_sums *job) {
    if (job->first_column % LANES || (!job->is_wide && (job->parts > 1 || job->high_offset)))
        rescale_scalars(job, (sums_block){0, job->rows, 0, job->columns});
    else if (!job->is_wide)
        rescale_all(NARROW_SUMS, 1, job);
    else if (job->high_offset && job->parts == 1)
        rescale_all(WIDE_SUMS_WITH_HIGH_PARTS, 1, job);
    else if (job->high_offset)
        rescale_all(WIDE_SUMS_WITH_HIGH_PARTS, job->parts, job);
    else if (job->parts == 1)
        rescale_all(WIDE_SUMS, 1, job);
    else
        rescale_all(WIDE_SUMS, job->parts, job);
}

#endif
