// The hybrid and integer products for weights of 2 or 4 bits. See kernels/compressed.h.
//
// With many rows, the weights are *unpacked* to bytes once, in scratch memory, and tall tiles
// multiply by those. Short tiles take the remaining rows, and unpack the weights in registers.
//
// Products are summed as integers for a *run* of inputs, which is a block or a part of one. Each
// run's sum is then scaled and added to a float total.

#ifndef MIDGE_KERNELS_GENERIC_LOW_BIT_H
#define MIDGE_KERNELS_GENERIC_LOW_BIT_H

#include "kernels/generic/compressed_panels.h"

enum {
    UNPACKED_BITS = 8,
    UNPACKED_ROW_BYTES = PANEL_VECTORS * VECTOR_BYTES,
    COMMON_RUN = 32, // There is an unrolled tall tile for runs of this many inputs.
    // Unpacking to memory pays only for more rows than this. A dot product leaves other vector
    // units idle, so unpacking in registers costs it little.
    MOST_SHORT_ROWS = DOT_DEPTH == 4 ? 28 : MIDGE_FEW_COMPRESSED_ROWS,
    SHORT_TILE_ROWS = MIDGE_MIN(PARTIAL_TILE_ROWS, 4),
    MAX_PARTIAL_SUMS = PARTIAL_TILE_ROWS * PANEL_VECTORS,
};

// Some rows, and some vectors of one panel.
typedef struct {
    const uint8_t *panel;
    size_t first_column; // Of the panel.
    size_t first_vector; // Within the panel.
    size_t first_row;
    // Each step of a tall tile prefetches this many more bytes of the next panel.
    size_t prefetch_step;
    uintptr_t upcoming;
} low_bit_place;

// The inputs in a whole run. A step takes one word of them.
INLINE size_t run_length(size_t bits) {
    return (size_t)MIDGE_WORD_BYTES * PARTIAL_STEPS << (4 - bits);
}

INLINE size_t block_length(const midge_compressed_layout *layout) {
    return (size_t)layout->block_words * (layout->bits == 4 ? 8 : 16);
}

INLINE f32s load_scales(const uint8_t *scales, size_t scale_bytes, size_t vector) {
    return scale_bytes == 2 ? load_float16(scales, vector)
                            : load_floats(scales + vector * VECTOR_BYTES, LANES);
}

// Tiles -------------------------------------------------------------------------------------------

// A dot product takes several cycles, so a single row keeps two sets of sums, which take turns.
INLINE size_t sum_sets(size_t height) {
    return height == 1 && DOT_DEPTH == 4 ? 2 : 1;
}

// Multiplies by one word of each column. That takes a word of each row for each field of a byte.
INLINE void multiply_fields(size_t height, size_t vectors, size_t bits, const uint8_t *const *rows,
                            size_t offset, const uint8_t *weights, partial_sums *sums) {
    UNROLLED
    for (size_t field = 0; field < 8 / bits; field++) {
        i32s columns[MIDGE_COMPRESSED_VECTORS];
        UNROLLED
        for (size_t i = 0; i < vectors; i++) {
            columns[i] = i32_load(weights + i * VECTOR_BYTES);
            columns[i] = bits == UNPACKED_BITS ? in_register(columns[i])
                                               : signed_field(columns[i], bits, field);
        }
        UNROLLED
        for (size_t row = 0; row < height; row++) {
            const i32s inputs = load_partial_inputs(rows[row] + offset + field * MIDGE_WORD_BYTES);
            partial_sums *own = sums + (row + field % sum_sets(height)) * vectors;
            UNROLLED
            for (size_t i = 0; i < vectors; i++)
                own[i] = dot_partial(own[i], inputs, columns[i]);
        }
    }
}

INLINE void add_to_totals(size_t height, size_t vectors, const partial_sums *sums,
                          const uint8_t *scales, size_t scale_bytes, uint8_t *totals) {
    UNROLLED
    for (size_t vector = 0; vector < vectors; vector++) {
        const f32s scale = load_scales(scales, scale_bytes, vector);
        UNROLLED
        for (size_t i = vector; i < height * vectors; i += vectors) {
            uint8_t *total = totals + i * VECTOR_BYTES;
            i32s sum = total_partial(sums[i]);
            if (sum_sets(height) == 2)
                sum = i32_add(sum, total_partial(sums[vectors + i]));
            store_floats(total,
                         f32_multiply_add(load_floats(total, LANES), f32_from_i32(sum), scale),
                         LANES);
        }
    }
}

// The microkernel. The totals stay in memory, since the partial sums fill the registers.
INLINE void low_bit_tile(size_t height, size_t vectors, size_t bits, bool has_common_runs,
                         const midge_compressed_product *job, low_bit_place *at, uint8_t *totals) {
    const bool is_unpacked = bits == UNPACKED_BITS;
    const size_t block_inputs = block_length(&job->layout),
                 depth = job->layout.blocks * block_inputs;
    const size_t run_inputs = run_length(is_unpacked ? job->layout.bits : bits);
    const size_t scale_bytes = is_unpacked ? sizeof(float) : job->layout.scale_bytes;
    const size_t columns = is_unpacked ? PANEL_COLUMNS : COMPRESSED_COLUMNS,
                 skipped = is_unpacked ? 0 : at->first_vector * LANES;
    const uint8_t *rows[PARTIAL_TILE_ROWS];
    UNROLLED
    for (size_t row = 0; row < height; row++)
        rows[row] = as_computed(job->input + (at->first_row + row) * depth);

    const uint8_t *weights = is_unpacked ? job->scratch : at->panel + COMPRESSED_HEADER_BYTES;
    const uint8_t *scales = weights;
    uintptr_t upcoming = at->upcoming;
    for (size_t offset = 0, block_end = 0; offset != depth;) {
        if (offset == block_end) {
            scales = weights + skipped * scale_bytes;
            weights += columns * scale_bytes;
            block_end += block_inputs;
        }
        const size_t count =
            has_common_runs ? COMMON_RUN : MIDGE_MIN(run_inputs, block_end - offset);
        const uint8_t *own = weights + skipped * MIDGE_WORD_BYTES;
        partial_sums sums[MAX_PARTIAL_SUMS];
        UNROLLED
        for (size_t i = 0; i < sum_sets(height) * height * vectors; i++)
            sums[i] = zero_partial();
        if (has_common_runs) {
            UNROLLED
            for (size_t i = 0; i < COMMON_RUN; i += MIDGE_WORD_BYTES) {
                if (i % (4 * MIDGE_WORD_BYTES) == 0)
                    prefetch(upcoming += 4 * at->prefetch_step);
                multiply_fields(height, vectors, bits, rows, offset + i, own + i * columns, sums);
            }
        } else {
            for (size_t i = offset; i != offset + count; i += 32 / bits) {
                if (is_unpacked)
                    prefetch(upcoming += at->prefetch_step);
                else
                    prefetch_stream(own, vectors * VECTOR_BYTES);
                multiply_fields(height, vectors, bits, rows, i, own, sums);
                own += columns * MIDGE_WORD_BYTES;
            }
        }
        totals = (uint8_t *)as_computed(totals); // Or GCC keeps a second copy of them on the stack.
        add_to_totals(height, vectors, sums, scales, scale_bytes, totals);
        weights += count * columns * bits / 8;
        offset += count;
    }
    at->upcoming = upcoming;
}

typedef void low_bit_function(const midge_compressed_product *job, low_bit_place *at,
                              uint8_t *totals);

#define LOW_BIT_TILE(name, height, vectors, bits, has_common_runs)                                 \
    static NOT_INLINE void name(const midge_compressed_product *job, low_bit_place *at,            \
                                uint8_t *totals) {                                                 \
        low_bit_tile(height, vectors, bits, has_common_runs, job, at, totals);                     \
    }

LOW_BIT_TILE(unpacked_tile, PARTIAL_TILE_ROWS, PANEL_VECTORS, UNPACKED_BITS, false)
LOW_BIT_TILE(unrolled_tile, PARTIAL_TILE_ROWS, PANEL_VECTORS, UNPACKED_BITS, true)
LOW_BIT_TILE(int4_short_tile, SHORT_TILE_ROWS, PANEL_VECTORS, 4, false)
LOW_BIT_TILE(int2_short_tile, SHORT_TILE_ROWS, PANEL_VECTORS, 2, false)
LOW_BIT_TILE(int4_two_rows, 2, PANEL_VECTORS, 4, false)
LOW_BIT_TILE(int2_two_rows, 2, PANEL_VECTORS, 2, false)
LOW_BIT_TILE(int4_one_row, 1, MIDGE_COMPRESSED_VECTORS, 4, false)
LOW_BIT_TILE(int2_one_row, 1, MIDGE_COMPRESSED_VECTORS, 2, false)

INLINE void finish_hybrid_row(const midge_compressed_product *job, const uint8_t *biases,
                              const uint8_t *totals, size_t columns, f32s scale, uint8_t *output) {
    const midge_range range = job->epilogue.range;
    FOR_PIECES(columns, LANES, {
        const size_t at = first * sizeof(float);
        const f32s value = f32_multiply_add(load_floats(biases + at, LANES),
                                            load_floats(totals + at, LANES), scale);
        store_floats(output + at, f32_clamp(value, range), count);
    });
}

// The totals are whole numbers, so they convert exactly.
static void finish_integer_rows(const midge_compressed_product *job, const low_bit_place *at,
                                size_t height, size_t vectors, uint8_t *totals) {
    const size_t column = at->first_column + at->first_vector * LANES,
                 columns = MIDGE_MIN(job->columns - column, vectors * LANES);
    const uint8_t *biases = at->panel + at->first_vector * VECTOR_BYTES;
    uint8_t *sums = totals;
    for (size_t row = 0; row < height; row++) {
        const uint8_t *from = totals + row * vectors * VECTOR_BYTES;
        for (size_t i = 0; i < columns * sizeof(float); i += VECTOR_BYTES, sums += VECTOR_BYTES)
            i32_store(sums,
                      i32_add(i32_truncate(load_floats(from + i, LANES)), i32_load(biases + i)));
    }
    const uint8_t *rescalers_end = at->panel + compressed_panel_bytes(&job->layout);
    finish(&(epilogue_job){totals, height, columns,
                           rescalers_end -
                               (MIDGE_COMPRESSED_VECTORS - at->first_vector) * RESCALER_BYTES,
                           RESCALER_BYTES,
                           .output = job->output + at->first_row * job->output_stride + column,
                           .output_stride = job->output_stride},
           &job->epilogue);
}

// Runs a tile, and turns its totals into outputs.
INLINE void compute_low_bit_tile(size_t height, size_t vectors, low_bit_function *tile,
                                 const midge_compressed_product *job, low_bit_place *at) {
    _Alignas(VECTOR_BYTES) uint8_t totals[MAX_PARTIAL_SUMS * VECTOR_BYTES];
    const uint8_t *biases = at->panel + at->first_vector * VECTOR_BYTES;
    const bool is_hybrid = !job->layout.rescaler_bytes;
    UNROLLED
    for (size_t row = 0; row < height; row++) {
        const f32s factor =
            f32_splat(is_hybrid ? (float)-job->formats[at->first_row + row].zero_point : 0.0f);
        UNROLLED
        for (size_t i = 0; i < vectors; i++) {
            const f32s offset =
                load_floats(biases + COMPRESSED_ROW_BYTES + i * VECTOR_BYTES, LANES);
            store_floats(totals + (row * vectors + i) * VECTOR_BYTES, f32_multiply(offset, factor),
                         LANES);
        }
    }
    tile(job, at, totals);
    if (!is_hybrid) {
        finish_integer_rows(job, at, height, vectors, totals);
        return;
    }
    const size_t column = at->first_column + at->first_vector * LANES,
                 columns = MIDGE_MIN(job->columns - column, vectors * LANES);
    for (size_t i = 0, row = at->first_row; i < height; i++, row++)
        finish_hybrid_row(job, biases, totals + i * vectors * VECTOR_BYTES, columns,
                          f32_splat(job->formats[row].scale),
                          job->output + row * job->output_stride + column * sizeof(float));
}

// Panels ------------------------------------------------------------------------------------------

// Writes each block as float32 scales followed by bytes.
INLINE void unpack_blocks(size_t bits, midge_compressed_layout layout, const low_bit_place *at,
                          uint8_t *to) {
    const uint8_t *from = at->panel + COMPRESSED_HEADER_BYTES;
    const size_t first = at->first_vector;
    for (size_t number = 0; number < layout.blocks; number++) {
        UNROLLED
        for (size_t i = 0; i < PANEL_VECTORS; i++, to += VECTOR_BYTES)
            store_floats(to, load_scales(from, layout.scale_bytes, first + i), LANES);
        from += (size_t)COMPRESSED_COLUMNS * layout.scale_bytes;
        for (size_t word = 0; word < layout.block_words; word++, from += COMPRESSED_ROW_BYTES) {
            UNROLLED
            for (size_t i = 0; i < PANEL_VECTORS; i++) {
                const i32s bytes = i32_load(from + (first + i) * VECTOR_BYTES);
                UNROLLED
                for (size_t field = 0; field < 8 / bits; field++)
                    i32_store(to + field * UNPACKED_ROW_BYTES + i * VECTOR_BYTES,
                              signed_field(bytes, bits, field));
            }
            to += 8 / bits * UNPACKED_ROW_BYTES;
        }
    }
}

// Computes all the rows, except perhaps the last, for PANEL_VECTORS vectors of a panel.
static void multiply_several_rows(const midge_compressed_product *job, low_bit_place *at) {
    const bool is_int4 = job->layout.bits == 4;
    at->first_row = 0;
    if (job->rows > MOST_SHORT_ROWS) {
        if (is_int4)
            unpack_blocks(4, job->layout, at, job->scratch);
        else
            unpack_blocks(2, job->layout, at, job->scratch);
        const size_t length = block_length(&job->layout);
        const bool has_common_runs = length % COMMON_RUN == 0 &&
                                     MIDGE_MIN(length, run_length(job->layout.bits)) == COMMON_RUN;
        for (; at->first_row + PARTIAL_TILE_ROWS <= job->rows; at->first_row += PARTIAL_TILE_ROWS)
            compute_low_bit_tile(PARTIAL_TILE_ROWS, PANEL_VECTORS,
                                 has_common_runs ? unrolled_tile : unpacked_tile, job, at);
    }
    for (; at->first_row + SHORT_TILE_ROWS <= job->rows; at->first_row += SHORT_TILE_ROWS)
        compute_low_bit_tile(SHORT_TILE_ROWS, PANEL_VECTORS,
                             is_int4 ? int4_short_tile : int2_short_tile, job, at);
    for (; at->first_row + 2 <= job->rows; at->first_row += 2)
        compute_low_bit_tile(2, PANEL_VECTORS, is_int4 ? int4_two_rows : int2_two_rows, job, at);
}

// The bytes of a panel, divided among the steps of all its tall tiles.
INLINE size_t low_bit_prefetch_step(const midge_compressed_product *job) {
    const midge_compressed_layout *layout = &job->layout;
    const size_t tiles = job->rows / PARTIAL_TILE_ROWS * (COMPRESSED_COLUMNS / PANEL_COLUMNS);
    if (!tiles)
        return 0;
    const size_t steps = layout->blocks * block_length(layout) / MIDGE_WORD_BYTES;
    return MIDGE_MIN(midge_divide_up(compressed_panel_bytes(layout), tiles * steps),
                     CACHE_LINE_BYTES);
}

static void multiply_low_bit(const midge_compressed_product *job) {
    const size_t bytes = compressed_panel_bytes(&job->layout);
    low_bit_place at = {job->panels, .prefetch_step = low_bit_prefetch_step(job)};
    for (; at.first_column < job->columns; at.first_column += COMPRESSED_COLUMNS) {
        const size_t columns = MIDGE_MIN(job->columns - at.first_column, COMPRESSED_COLUMNS);
        at.upcoming = (uintptr_t)at.panel + bytes;
        for (; job->rows > 1 && at.first_vector * LANES < columns; at.first_vector += PANEL_VECTORS)
            multiply_several_rows(job, &at);
        at.first_vector = 0;
        if (at.first_row < job->rows)
            compute_low_bit_tile(1, MIDGE_COMPRESSED_VECTORS,
                                 job->layout.bits == 4 ? int4_one_row : int2_one_row, job, &at);
        at.panel += bytes;
    }
}

#endif
