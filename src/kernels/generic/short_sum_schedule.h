// Prepares the input of short_sums.h, whose first comment explains the terms. The result is a
// *schedule*: the inputs as signed bytes, the stretches that are safe for them, and the outliers.

#ifndef MIDGE_KERNELS_GENERIC_SHORT_SUM_SCHEDULE_H
#define MIDGE_KERNELS_GENERIC_SHORT_SUM_SCHEDULE_H

#include "kernels/generic/many_rows.h"

enum {
    SHORT_TILE_ROWS = 4,
    WORDS_IN_STEP = 4, // A step takes 8 inputs of each row. As bytes, those are two *quads*.
    SPAN_STEPS = MIDGE_SPAN_WORDS / WORDS_IN_STEP,
    SAMPLED_ROWS = 16,
    WORDS_FOR_AN_OUTLIER = 8, // There is room for this share of outliers. More would never pay.
};

// A pair of inputs that is too large for short sums.
typedef struct {
    int16_t inputs[2];
    uint16_t quad;
    uint8_t row;   // In its band.
    uint8_t shift; // In bits, from the start of a quad of weights to the pair's two weights.
} outlier;

// The schedule of a *band* of LANES rows. Each row has one lane of the vectors in `quads` and
// `starts`. A band's part of each array ends where the next band's begins.
typedef struct {
    uint8_t *quads;
    uint8_t *starts;  // For each stretch, the value that its short sums start from.
    uint8_t *lengths; // For each stretch, its number of steps.
    outlier *outliers;
} band;

typedef struct {
    const midge_gemm *job;
    const int32_t *limits;
    uint8_t zero_point; // The weights'.
    size_t words;
    int16_t *centre;
    uint8_t *rows; // One band's inputs as signed bytes, row after row.
    size_t row_stride;
    midge_row_format *formats; // Hybrid only: the job's, less the rows' offsets.
    band *bands;               // One more than there are bands.
    const outlier *outliers_end;
} schedule;

// Places the schedule's arrays from `scratch` on, and returns their size. With a NULL `scratch`, it
// only finds the size.
static size_t lay_out_schedule(schedule *self, size_t rows, size_t words, uint8_t *scratch) {
    enum { QUADS, STARTS, CENTRE, ROWS, FORMATS, BANDS, OUTLIERS, LENGTHS, ARRAYS };
    const size_t bands = midge_divide_up(rows, LANES), steps = bands * (words / WORDS_IN_STEP);
    const size_t row_stride = midge_round_up(2 * words, VECTOR_BYTES) + VECTOR_BYTES;
    const size_t outliers = rows * words / WORDS_FOR_AN_OUTLIER;
    const size_t sizes[ARRAYS] = {
        [QUADS] = 2 * steps * VECTOR_BYTES,          [STARTS] = steps * VECTOR_BYTES,
        [CENTRE] = words * MIDGE_WORD_BYTES,         [ROWS] = LANES * row_stride,
        [FORMATS] = rows * sizeof(midge_row_format), [BANDS] = (bands + 1) * sizeof(band),
        [OUTLIERS] = outliers * sizeof(outlier),     [LENGTHS] = steps};
    size_t offsets[ARRAYS + 1] = {0};
    for (size_t i = 0; i < ARRAYS; i++)
        offsets[i + 1] = offsets[i] + midge_round_up(sizes[i], VECTOR_BYTES);
    if (scratch) {
        scratch = align_scratch(scratch);
        self->words = words;
        self->centre = (void *)(scratch + offsets[CENTRE]);
        self->rows = scratch + offsets[ROWS];
        self->row_stride = row_stride;
        self->formats = (void *)(scratch + offsets[FORMATS]);
        self->bands = (void *)(scratch + offsets[BANDS]);
        self->bands[0] = (band){scratch + offsets[QUADS], scratch + offsets[STARTS],
                                scratch + offsets[LENGTHS], (void *)(scratch + offsets[OUTLIERS])};
        self->outliers_end = self->bands[0].outliers + outliers;
    }
    return midge_round_up(offsets[ARRAYS] + VECTOR_BYTES, CACHE_LINE_BYTES);
}

// Centring ----------------------------------------------------------------------------------------

// What is subtracted from a whole row, besides the centre. Hybrid rows differ in their zero points.
INLINE int16_t row_offset(const midge_gemm *job, size_t row) {
    return job->epilogue.rescaling == MIDGE_RESCALE_HYBRID
               ? (uint8_t)job->row_formats[row].zero_point
               : 0;
}

// Some evenly spaced rows of a job.
typedef struct {
    const uint8_t *rows[SAMPLED_ROWS];
    int16_t offsets[SAMPLED_ROWS];
    int16_t total_offset;
} sample;

INLINE void take_sample(const midge_gemm *job, sample *some) {
    some->total_offset = 0;
    for (size_t i = 0; i < SAMPLED_ROWS; i++) {
        const size_t row = (2 * i + 1) * job->rows / SAMPLED_ROWS / 2;
        some->rows[i] = job->input + job->row_offsets[row];
        some->offsets[i] = row_offset(job, row);
        some->total_offset = (int16_t)(some->total_offset + some->offsets[i]);
    }
}

// The sample's mean, for up to a vector of inputs that start `first` bytes into each row.
INLINE i16s mean_of(const sample *some, size_t first, size_t bytes) {
    _Static_assert(SAMPLED_ROWS == 1 << 4, "The shift divides by the number of rows");
    i16s total = (i16s){0} + (int16_t)(SAMPLED_ROWS / 2 - some->total_offset);
    UNROLLED
    for (size_t i = 0; i < SAMPLED_ROWS; i++)
        total += (i16s)load_bytes(some->rows[i] + first, bytes);
    return total >> 4;
}

static void find_centre(const schedule *self, const sample *some) {
    const midge_gemm *job = self->job;
    const size_t run_bytes = (size_t)job->run_words * MIDGE_WORD_BYTES;
    for (size_t run = 0; run < job->runs; run++) {
        const size_t start = job->run_offsets[run];
        uint8_t *centre = (uint8_t *)self->centre + run * run_bytes;
        FOR_PIECES(run_bytes, VECTOR_BYTES,
                   store_bytes(centre + first, (i32s)mean_of(some, start + first, count), count));
    }
}

// Centres up to two vectors of inputs, and stores a whole vector of bytes.
INLINE void centre_some(const uint8_t *input, const uint8_t *centre, size_t bytes, int16_t offset,
                        uint8_t *to) {
    i16s halves[2] = {{0}};
    UNROLLED
    for (size_t i = 0; i < 2; i++) {
        const size_t first = i * VECTOR_BYTES, count = MIDGE_MIN(bytes - first, VECTOR_BYTES);
        if (first < bytes)
            halves[i] = (i16s)load_bytes(input + first, count) -
                        (i16s)load_bytes(centre + first, count) - offset;
    }
    i32_store(to, saturate_to_bytes((i32s)halves[0], (i32s)halves[1]));
}

// Fills self->rows and the formats for the band that starts at `first_row`. Rows past the job's
// last are zeros.
static void centre_band(const schedule *self, size_t first_row) {
    const midge_gemm job = *self->job;
    const size_t run_bytes = (size_t)job.run_words * MIDGE_WORD_BYTES;
    for (size_t row = first_row; row < first_row + LANES; row++) {
        uint8_t *to = self->rows + (row - first_row) * self->row_stride;
        if (row >= job.rows) {
            memset(to, 0, self->row_stride);
            continue;
        }
        const int16_t offset = row_offset(&job, row);
        if (job.epilogue.rescaling == MIDGE_RESCALE_HYBRID) {
            self->formats[row] = job.row_formats[row];
            self->formats[row].zero_point -= offset;
        }
        const uint8_t *centre = (const uint8_t *)self->centre;
        for (size_t run = 0; run < job.runs; run++, centre += run_bytes, to += run_bytes / 2) {
            const uint8_t *input = job.input + job.row_offsets[row] + job.run_offsets[run];
            FOR_PIECES(run_bytes, (size_t)2 * VECTOR_BYTES,
                       centre_some(input + first, centre + first, count, offset, to + first / 2));
        }
    }
}

// Outliers ----------------------------------------------------------------------------------------

// The most that the magnitudes of a pair of inputs may add up to. It keeps a pair's products with
// unsigned weights within an int16, and also a whole step's products with centred weights. And it
// is under 127, so a byte that was saturated always makes its pair an outlier.
INLINE int16_t largest_pair(uint8_t zero_point) {
    const int32_t largest_weight = MIDGE_MAX(zero_point, UINT8_MAX - zero_point);
    return (int16_t)MIDGE_MIN(INT16_MAX / 2 / largest_weight, INT8_MAX - 1);
}

// Lists the outliers of one quad of a band. `pairs` comes from true_pairs. Returns false if there
// is no room for them.
INLINE bool add_outliers(const schedule *self, size_t first_row, size_t quad, uint64_t pairs,
                         band *end) {
    const midge_gemm *job = self->job;
    for (; pairs; pairs &= pairs - 1) {
        if (end->outliers == self->outliers_end)
            return false;
        const uint32_t pair = (uint32_t)__builtin_ctzll(pairs) / 2, row = pair / 2;
        const uint32_t word = 2 * (uint32_t)quad + pair % 2;
        const uint32_t run = job->runs > 1 ? word / job->run_words : 0;
        outlier found = {{0}, (uint16_t)quad, (uint8_t)row, (uint8_t)(pair % 2 * 16)};
        memcpy(found.inputs,
               job->input + job->row_offsets[first_row + row] + job->run_offsets[run] +
                   (size_t)(word - run * job->run_words) * MIDGE_WORD_BYTES,
               sizeof found.inputs);
        for (size_t i = 0; i < 2; i++)
            found.inputs[i] = (int16_t)(found.inputs[i] - self->centre[(size_t)2 * word + i] -
                                        row_offset(job, first_row + row));
        *end->outliers++ = found;
    }
    return true;
}

// Stretches ---------------------------------------------------------------------------------------

// A span's possible stretches form a binary tree. Node 1 is the whole span, and the halves of node
// n are 2n and 2n + 1. So the nodes from SPAN_STEPS on are single steps, which are always safe.
// Word n of a span's limits belongs to node n.
typedef struct {
    i32s squares[2 * SPAN_STEPS]; // For each node, the sums of the inputs' squares, saturated.
    i32s totals[SPAN_STEPS + 1];  // For each step, the sums of all the inputs before it.
} span_sums;

// Covers the span's first `steps` steps with the longest safe stretches.
INLINE void add_stretches(const schedule *self, size_t span, size_t steps, span_sums *sums,
                          band *end) {
    const int32_t *limits = self->limits + span * MIDGE_SPAN_LIMITS;
    for (size_t step = steps; step < SPAN_STEPS; step++)
        sums->squares[SPAN_STEPS + step] = i32_splat(0);
    uint32_t safe = 0; // A bit for each node.
    UNROLLED
    for (size_t node = SPAN_STEPS - 1; node > 0; node--) {
        const i32s squares =
            u16_add_saturating(sums->squares[2 * node], sums->squares[2 * node + 1]);
        sums->squares[node] = squares;
        safe |= (uint32_t)!true_pairs((i32s)((u16s)squares > (u16s)i32_splat(limits[node])))
                << node;
    }
    for (size_t step = 0, length; step < steps; step += length) {
        length = 1;
        for (size_t node = SPAN_STEPS + step; node % 2 == 0 && (safe >> node / 2 & 1); node /= 2)
            length *= 2;
        length = MIDGE_MIN(length, steps - step);
        const u16s negated = (u16s)i16_sub(sums->totals[step], sums->totals[step + length]);
        i32_store(end->starts, (i32s)(negated * (uint16_t)(self->zero_point - WEIGHT_OFFSET)));
        end->starts += VECTOR_BYTES;
        *end->lengths++ = (uint8_t)length;
    }
}

// Adds one span of self->rows to the schedule, at `end`. Returns false if it has too many outliers.
INLINE bool add_span(const schedule *self, size_t first_row, size_t span, band *end) {
    const size_t first_quad = span * 2 * SPAN_STEPS,
                 quads = MIDGE_MIN(self->words / 2 - first_quad, (size_t)2 * SPAN_STEPS);
    i32s inputs[2 * SPAN_STEPS];
    for (size_t quad = 0; quad < quads; quad += LANES) {
        UNROLLED
        for (size_t row = 0; row < LANES; row++)
            inputs[quad + row] = i32_load(self->rows + row * self->row_stride +
                                          (first_quad + quad) * MIDGE_WORD_BYTES);
        transpose(inputs + quad);
    }

    // The outliers are only noted here, since a branch on each quad would often be mispredicted.
    const int16_t largest = largest_pair(self->zero_point);
    uint64_t outliers[2 * SPAN_STEPS];
    uint32_t with_outliers = 0; // A bit for each quad.
    span_sums sums;
    i32s total = sums.totals[0] = i32_splat(0);
    uint8_t *to = end->quads;
    for (size_t step = 0; step < quads / 2; step++) {
        i32s squares = i32_splat(0);
        UNROLLED
        for (size_t quad = 2 * step; quad < 2 * step + 2; quad++, to += VECTOR_BYTES) {
            const i32s is_outlier = (i32s)((i16s)pair_magnitudes(inputs[quad]) > largest);
            outliers[quad] = true_pairs(is_outlier);
            with_outliers |= (uint32_t)(outliers[quad] != 0) << quad;
            const i32s kept = inputs[quad] & ~is_outlier;
            i32_store(to, kept);
            squares = i16_add(squares, pair_squares(kept));
            total = i16_add(total, pair_sums(kept));
        }
        sums.squares[SPAN_STEPS + step] = squares;
        sums.totals[step + 1] = total;
    }
    end->quads = to;
    add_stretches(self, span, quads / 2, &sums, end);
    for (; with_outliers; with_outliers &= with_outliers - 1) {
        const size_t quad = (size_t)__builtin_ctz(with_outliers);
        if (!add_outliers(self, first_row, first_quad + quad, outliers[quad], end))
            return false;
    }
    return true;
}

// Adds the band that starts at `first_row`. Returns false if there are too many outliers.
static bool add_band(const schedule *self, size_t first_row) {
    band end = self->bands[first_row / LANES];
    centre_band(self, first_row);
    for (size_t span = 0; span * MIDGE_SPAN_WORDS < self->words; span++) {
        if (!add_span(self, first_row, span, &end))
            return false;
    }
    self->bands[first_row / LANES + 1] = end;
    return true;
}

#endif
