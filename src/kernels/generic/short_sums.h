// An exact gemm on byte panels, whose sums stay in 16 bits for as long as they provably fit. That
// takes half the instructions of multiplying 16-bit elements.
//
// 1. The *centre*, an average of the rows, is subtracted from each row, so that most inputs are
//    small. Its own products are computed once, and added to the biases.
// 2. Two adjacent inputs that are still large are an *outlier*. They are replaced by zeros, and
//    multiplied separately in 32 bits.
// 3. Each output has two *short sums*, for the first and the second pair of every four inputs. They
//    run for a *stretch* of 8, 16, 32, 64 or 128 inputs, and are then added to a 32-bit sum.
// 4. The weights are unsigned, with a zero point z. So a short sum starts from -z times the sum of
//    its inputs, and may wrap around. It ends at the dot product of its inputs a and its centred
//    weights w, provided that this fits an int16.
// 5. By the Cauchy-Schwarz inequality, it fits if |a| |w| <= 32767. So a stretch is *safe* if |a|^2
//    is at most a *limit*, which packing finds from the largest |w| of any column.

#ifndef MIDGE_KERNELS_GENERIC_SHORT_SUMS_H
#define MIDGE_KERNELS_GENERIC_SHORT_SUMS_H

#include "kernels/generic/short_sum_costs.h"

enum { SHORT_BLOCK_ROWS = 32 }; // Summed before the epilogue runs.

INLINE size_t full_panel_bytes(size_t words) {
    return (HEADER_VECTORS + midge_divide_up(words, 2)) * PANEL_VECTORS * VECTOR_BYTES;
}

// Limits ------------------------------------------------------------------------------------------

// Raises `largest` to the squared norms of one vector of columns, for each node of the span and
// each of the two short sums.
INLINE void measure_columns(const uint8_t *weights, size_t stride, size_t steps, uint8_t zero_point,
                            i32s largest[SPAN_STEPS][2]) {
    i32s squares[2 * SPAN_STEPS][2];
    for (size_t step = 0; step < SPAN_STEPS; step++) {
        UNROLLED
        for (size_t pair = 0; pair < 2; pair++) {
            i32s sum = i32_splat(0);
            for (size_t quad = 2 * step; step < steps && quad < 2 * step + 2; quad++) {
                const i32s wide = widen_pair(i32_load(weights + quad * stride), pair, zero_point);
                sum = dot(sum, wide, wide);
            }
            squares[SPAN_STEPS + step][pair] = sum;
        }
    }
    for (size_t node = SPAN_STEPS - 1; node > 0; node--) {
        UNROLLED
        for (size_t pair = 0; pair < 2; pair++) {
            squares[node][pair] = i32_add(squares[2 * node][pair], squares[2 * node + 1][pair]);
            largest[node][pair] = i32_max(largest[node][pair], squares[node][pair]);
        }
    }
}

// A limit is below 65535, since that stands for any sum of squares that has saturated.
INLINE uint16_t limit_for(i32s squared_norms) {
    int32_t largest = 1;
    for (size_t lane = 0; lane < LANES; lane++)
        largest = MIDGE_MAX(largest, squared_norms[lane]);
    return (uint16_t)MIDGE_MIN(INT16_MAX * INT16_MAX / largest, UINT16_MAX - 1);
}

static void find_limits(const midge_byte_panels *weights, size_t span, int32_t *limits) {
    // gemm declines rows that end in part of a step, so such a part needs no limit.
    const size_t steps = MIDGE_MIN(weights->words / WORDS_IN_STEP - span * SPAN_STEPS, SPAN_STEPS);
    i32s largest[SPAN_STEPS][2] = {{{0}}};
    const uint8_t *panel = weights->start;
    for (size_t first = 0; first < weights->columns; first += PANEL_COLUMNS) {
        if (first)
            panel += full_panel_bytes(weights->words);
        const size_t stride =
            midge_round_up(MIDGE_MIN(weights->columns - first, PANEL_COLUMNS), LANES) *
            MIDGE_WORD_BYTES;
        const uint8_t *quads = panel + (HEADER_VECTORS + span * 2 * SPAN_STEPS) * stride;
        for (size_t i = 0; i < 2 * steps * stride; i += CACHE_LINE_BYTES)
            prefetch((uintptr_t)quads + full_panel_bytes(weights->words) + i);
        for (size_t i = 0; i < stride; i += VECTOR_BYTES)
            measure_columns(quads + i, stride, steps, weights->zero_point, largest);
    }
    for (size_t node = 0; node < SPAN_STEPS; node++) {
        const uint16_t both[] = {limit_for(largest[node][0]), limit_for(largest[node][1])};
        memcpy(&limits[span * MIDGE_SPAN_LIMITS + node], both, sizeof both);
    }
}

// Products ----------------------------------------------------------------------------------------

// The work on one panel.
typedef struct {
    i32s starts[SHORT_TILE_ROWS * PANEL_VECTORS]; // What the 32-bit sums of any tile start from.
    const uint8_t *weights;
    // Each step of a tile prefetches `prefetch_step` more bytes of the next panel.
    uintptr_t upcoming;
    size_t prefetch_step;
} panel_job;

INLINE void multiply_centre(size_t vectors, const schedule *inputs, const uint8_t *biases,
                            panel_job *panel) {
    i32s sums[PANEL_VECTORS];
    UNROLLED
    for (size_t i = 0; i < vectors; i++)
        sums[i] = i32_load(biases + i * VECTOR_BYTES);
    for (size_t quad = 0; quad < inputs->words / 2; quad++) {
        UNROLLED
        for (size_t i = 0; i < vectors; i++) {
            const i32s bytes = i32_load(panel->weights + (quad * vectors + i) * VECTOR_BYTES);
            UNROLLED
            for (size_t pair = 0; pair < 2; pair++)
                sums[i] = dot_row_word(sums[i], load_row_word(inputs->centre + 4 * quad + 2 * pair),
                                       widen_pair(bytes, pair, inputs->zero_point));
        }
    }
    UNROLLED
    for (size_t i = 0; i < SHORT_TILE_ROWS * vectors; i++)
        panel->starts[i] = sums[i % vectors];
}

INLINE void multiply_quad(size_t vectors, const uint8_t *inputs, const uint8_t *weights,
                          i16s *sums) {
    i32s columns[PANEL_VECTORS];
    UNROLLED
    for (size_t i = 0; i < vectors; i++)
        columns[i] = i32_load(weights + i * VECTOR_BYTES);
    UNROLLED
    for (size_t row = 0; row < SHORT_TILE_ROWS; row++) {
        const i32s quad = i32_splat(load_word(inputs + row * MIDGE_WORD_BYTES));
        UNROLLED
        for (size_t i = 0; i < vectors; i++)
            sums[row * vectors + i] = add_pair_products(sums[row * vectors + i], columns[i], quad);
    }
}

// The microkernel, for the rows of a band from `lane` on. The 32-bit sums stay in memory, since
// the short sums need the registers.
INLINE void short_tile(size_t vectors, const band *rows, size_t lane, panel_job *panel,
                       uint8_t *sums) {
    const uint8_t *inputs = rows->quads + lane * MIDGE_WORD_BYTES,
                  *starts = rows->starts + lane * MIDGE_WORD_BYTES;
    const uint8_t *weights = panel->weights, *so_far = (const uint8_t *)panel->starts;
    const uint8_t *const end = rows[1].lengths;
    const size_t prefetch_step = panel->prefetch_step;
    uintptr_t upcoming = panel->upcoming;
    for (const uint8_t *length = rows->lengths; length != end; length++, starts += VECTOR_BYTES) {
        i16s short_sums[SHORT_TILE_ROWS * PANEL_VECTORS];
        UNROLLED
        for (size_t i = 0; i < SHORT_TILE_ROWS * vectors; i++)
            short_sums[i] = (i16s)i32_splat(load_word(starts + i / vectors * MIDGE_WORD_BYTES));
        const uint8_t *const last = as_computed(inputs + (size_t)*length * 2 * VECTOR_BYTES);
        do {
            multiply_quad(vectors, inputs, weights, short_sums);
            multiply_quad(vectors, inputs + VECTOR_BYTES, weights + vectors * VECTOR_BYTES,
                          short_sums);
            prefetch(upcoming += prefetch_step);
            inputs += (size_t)2 * VECTOR_BYTES;
            weights += 2 * vectors * VECTOR_BYTES;
        } while (inputs != last);
        // The loads come before the stores, so that an in-order core need not wait for each one.
        i32s wide[SHORT_TILE_ROWS * PANEL_VECTORS];
        UNROLLED
        for (size_t i = 0; i < SHORT_TILE_ROWS * vectors; i++)
            wide[i] = add_halves(i32_load(so_far + i * VECTOR_BYTES), short_sums[i]);
        UNROLLED
        for (size_t i = 0; i < SHORT_TILE_ROWS * vectors; i++)
            i32_store(sums + i * VECTOR_BYTES, wide[i]);
        so_far = as_computed(sums);
    }
    panel->upcoming = upcoming;
}

INLINE void multiply_outliers(size_t vectors, const band *rows, const uint8_t *weights,
                              uint8_t zero_point, uint8_t *sums) {
    const outlier *const end = rows[1].outliers;
    for (const outlier *next = rows->outliers; next != end; next++) {
        const i32s inputs = load_row_word(next->inputs);
        const uint8_t *quad = weights + next->quad * vectors * VECTOR_BYTES;
        uint8_t *row = sums + next->row * vectors * VECTOR_BYTES;
        const uint32_t shift = next->shift;
        UNROLLED
        for (size_t i = 0; i < vectors * VECTOR_BYTES; i += VECTOR_BYTES) {
            const i32s pair = widen_pair((i32s)((u32s)i32_load(quad + i) >> shift), 0, zero_point);
            i32_store(row + i, dot_row_word(i32_load(row + i), inputs, pair));
        }
    }
}

// Computes and finishes the panel at `header`, whose first column is `first`.
INLINE void short_panel(size_t vectors, const schedule *inputs, size_t first,
                        const uint8_t *header) {
    const midge_gemm *job = inputs->job;
    const size_t stride = vectors * VECTOR_BYTES;
    panel_job panel;
    panel.weights = header + HEADER_VECTORS * stride;
    panel.upcoming = (uintptr_t)header + full_panel_bytes(inputs->words);
    panel.prefetch_step =
        MIDGE_MIN(midge_divide_up(2 * stride, job->rows / SHORT_TILE_ROWS), CACHE_LINE_BYTES);
    multiply_centre(vectors, inputs, header, &panel);

    _Alignas(VECTOR_BYTES) uint8_t sums[SHORT_BLOCK_ROWS * PANEL_VECTORS * VECTOR_BYTES];
    midge_gemm centred = *job;
    centred.row_formats = inputs->formats;
    for (size_t top = 0; top < job->rows; top += SHORT_BLOCK_ROWS) {
        const size_t height = MIDGE_MIN(job->rows - top, SHORT_BLOCK_ROWS);
        for (size_t row = 0; row < height; row += LANES) {
            const band *rows = &inputs->bands[(top + row) / LANES];
            for (size_t lane = 0; lane < MIDGE_MIN(height - row, LANES); lane += SHORT_TILE_ROWS)
                short_tile(vectors, rows, lane, &panel, sums + (row + lane) * stride);
            multiply_outliers(vectors, rows, panel.weights, inputs->zero_point,
                              sums + row * stride);
        }
        finish_rows(&centred, header, first, top, height, sums);
    }
}

#define SHORT_PANEL(vectors)                                                                       \
    static NOT_INLINE void short_panel_##vectors(const schedule *inputs, size_t first,             \
                                                 const uint8_t *header) {                          \
        if ((vectors) <= PANEL_VECTORS)                                                            \
            short_panel(MIDGE_MIN(vectors, PANEL_VECTORS), inputs, first, header);                 \
    }

SHORT_PANEL(1)
SHORT_PANEL(2)
SHORT_PANEL(3)
SHORT_PANEL(4)

static size_t short_sums_scratch_bytes(midge_gemm_size size) {
    return suits_short_sums(size) ? lay_out_schedule(NULL, size.rows, size.words, NULL) : 0;
}

static bool gemm_short_sums(const midge_gemm *job, uint8_t zero_point, const int32_t *limits,
                            uint8_t *scratch) {
    static void (*const panels[])(const schedule *, size_t, const uint8_t *) = {
        short_panel_1, short_panel_2, short_panel_3, short_panel_4};
    schedule inputs = {job, limits, zero_point};
    if (!make_schedule(&inputs, scratch))
        return false;
    for (size_t first = 0; first < job->columns; first += PANEL_COLUMNS) {
        const size_t vectors =
            MIDGE_MIN(midge_divide_up(job->columns - first, LANES), PANEL_VECTORS);
        panels[vectors - 1](&inputs, first,
                            job->weights + first / PANEL_COLUMNS * full_panel_bytes(inputs.words));
    }
    return true;
}

#define SHORT_SUM_KERNELS                                                                          \
    { short_sums_scratch_bytes, gemm_short_sums, find_limits }

#endif
