// Decides whether short sums are faster than the ordinary gemm: first from a job's size, then from
// a sample of its inputs, and then from its schedule as that is made.

#ifndef MIDGE_KERNELS_GENERIC_SHORT_SUM_COSTS_H
#define MIDGE_KERNELS_GENERIC_SHORT_SUM_COSTS_H

#include "kernels/generic/short_sum_schedule.h"

// Costs count vector instructions. For each row and vector of columns, a step of the ordinary gemm
// takes ORDINARY_STEP_COST. The instruction set's own header gives the costs to compare with that.
enum {
    ORDINARY_STEP_COST = 8,

    // These are paid once for all the columns. They are mostly mispredicted branches.
    BAND_COST = 150,
    BAND_STEP_COST = 70,
    BAND_STRETCH_COST = 60,
    FINDING_OUTLIER_COST = 80,
    PROBE_COST = 8 * SAMPLED_ROWS,
};

// The work in some rows of a job.
typedef struct {
    size_t rows;
    size_t steps; // In each row, as are the stretches.
    size_t stretches;
    size_t outliers;
} work;

INLINE int64_t column_vectors(size_t columns) {
    return (int64_t)midge_divide_up(columns, LANES);
}

// What short sums save in multiplying. It is negative if they are slower.
INLINE int64_t saving(work part, size_t columns) {
    const size_t cost = midge_round_up(part.rows, SHORT_TILE_ROWS) *
                            (part.steps * SHORT_STEP_COST + part.stretches * STRETCH_COST) +
                        part.outliers * OUTLIER_COST;
    return ((int64_t)(part.rows * part.steps * ORDINARY_STEP_COST) - (int64_t)cost) *
           column_vectors(columns);
}

INLINE int64_t scheduling_cost(work part) {
    return (int64_t)(midge_divide_up(part.rows, LANES) * (BAND_COST + part.steps * BAND_STEP_COST +
                                                          part.stretches * BAND_STRETCH_COST) +
                     part.outliers * FINDING_OUTLIER_COST);
}

INLINE int64_t centre_cost(size_t steps, size_t columns) {
    return (int64_t)(steps * CENTRE_STEP_COST) * column_vectors(columns);
}

// Whether a job with this many outliers is likely to gain. In trained networks, stretches average
// about four steps where outliers are rare, and shorten as outliers grow common.
static bool is_likely_faster(midge_gemm_size size, size_t outliers) {
    const size_t steps = size.words / WORDS_IN_STEP;
    const size_t stretches =
        midge_divide_up(steps, 4) + (uint32_t)(3 * outliers) / (uint32_t)size.rows;
    const work all = {size.rows, steps, MIDGE_MIN(stretches, steps), outliers};
    return saving(all, size.columns) > centre_cost(steps, size.columns) + scheduling_cost(all);
}

INLINE bool suits_short_sums(midge_gemm_size size) {
    enum { MAX_WORDS = 1 << 14, MIN_COLUMNS = 4 * LANES }; // Fewer never repay the scheduling.
    return size.columns > MIN_COLUMNS && size.words % WORDS_IN_STEP == 0 &&
           size.words <= MAX_WORDS && size.rows > MIDGE_MAX_FEW_ROWS &&
           (uint64_t)size.rows * size.words <= MAX_INPUT_WORDS && is_likely_faster(size, 0);
}

// Estimates the job's number of outliers from evenly spaced *probes*: vectors of inputs in the
// sampled rows. It spends about 1/200 of the ordinary gemm's time, so noise is declined cheaply.
static size_t estimate_outliers(const midge_gemm *job, const sample *some, uint8_t zero_point) {
    const uint32_t words = job->runs * job->run_words, in_run = job->run_words / LANES;
    if (!in_run)
        return 0;
    const int64_t ordinary = (int64_t)job->rows * (words / WORDS_IN_STEP) * ORDINARY_STEP_COST *
                             column_vectors(job->columns);
    const uint32_t vectors = job->runs * in_run,
                   probes = (uint32_t)MIDGE_MIN(ordinary / 200 / PROBE_COST + 1, vectors);
    const int16_t largest = largest_pair(zero_point);
    i16s counts = {0};
    for (uint32_t probe = 0; probe < probes; probe++) {
        const uint32_t vector = (2 * probe + 1) * vectors / (2 * probes);
        const size_t first = job->run_offsets[vector / in_run] + vector % in_run * VECTOR_BYTES;
        const i16s mean = mean_of(some, first, VECTOR_BYTES);
        UNROLLED
        for (size_t i = 0; i < SAMPLED_ROWS; i += 2) {
            const i32s bytes = saturate_to_bytes(
                (i32s)((i16s)i32_load(some->rows[i] + first) - mean - some->offsets[i]),
                (i32s)((i16s)i32_load(some->rows[i + 1] + first) - mean - some->offsets[i + 1]));
            counts -= (i16s)pair_magnitudes(bytes) > largest;
        }
    }
    const uint64_t found = (uint64_t)i32_total(add_halves(i32_splat(0), counts));
    return (size_t)(found * job->rows * words / ((uint64_t)probes * SAMPLED_ROWS * LANES));
}

// Schedules band after band. Returns false as soon as the ordinary gemm looks faster.
static bool make_schedule(schedule *self, uint8_t *scratch) {
    const midge_gemm *job = self->job;
    const midge_gemm_size size = {job->rows, (size_t)job->runs * job->run_words, job->columns};
    if (!suits_short_sums(size))
        return false;
    sample some;
    take_sample(job, &some);
    if (!is_likely_faster(size, estimate_outliers(job, &some, self->zero_point)))
        return false;

    lay_out_schedule(self, size.rows, size.words, scratch);
    find_centre(self, &some);
    const size_t steps = size.words / WORDS_IN_STEP;
    int64_t saved = 0, spent = 0;
    for (size_t row = 0; row < size.rows; row += LANES) {
        if (!add_band(self, row))
            return false;
        const band *made = &self->bands[row / LANES];
        const work part = {MIDGE_MIN(size.rows - row, LANES), steps,
                           (size_t)(made[1].lengths - made->lengths),
                           (size_t)(made[1].outliers - made->outliers)};
        saved += saving(part, size.columns);
        spent += scheduling_cost(part);

        // Assume that the remaining rows are like those so far. What has been spent is gone either
        // way. One band alone may be unusual, such as the first tokens of a text.
        const int64_t done = (int64_t)(row + part.rows), left = job->rows - done;
        if ((row || !left) &&
            saved * job->rows - spent * left <= centre_cost(steps, size.columns) * done)
            return false;
    }
    return true;
}

#endif
