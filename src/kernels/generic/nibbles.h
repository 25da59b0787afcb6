// The kernel for weights of four bits, which stay packed until they are in registers.

#ifndef MIDGE_KERNELS_GENERIC_NIBBLES_H
#define MIDGE_KERNELS_GENERIC_NIBBLES_H

#include "kernels/generic/elements.h"

enum {
    NIBBLE_PANEL_ROW = MIDGE_NIBBLE_VECTORS * VECTOR_BYTES,
    ELEMENT_NIBBLES = MIDGE_WORD_NIBBLES / DOT_DEPTH
};

INLINE void add_nibbles(const uint8_t *input, const uint8_t *weights, i32s *sums) {
    const i32s tops = i32_splat((int32_t)(DOT_DEPTH == 4 ? 0xF0F0F0F0u : 0xF000F000u));
    UNROLLED
    for (size_t k = 0; k < ELEMENT_NIBBLES; k++) {
        const i32s word = load_row_word(input + k * MIDGE_WORD_BYTES);
        UNROLLED
        for (size_t i = 0; i < MIDGE_NIBBLE_VECTORS; i++) {
            const i32s shifted =
                i32_shift_left(i32_load(weights + i * VECTOR_BYTES), i32_splat((int32_t)(4 * k)));
            sums[i] = dot_row_word(sums[i], word, i32_and(shifted, tops));
        }
    }
}

static void multiply_nibbles(const midge_nibble_product *job) {
    const uint8_t *input = job->input, *weights = job->panel + NIBBLE_PANEL_ROW;
    f32s totals[MIDGE_NIBBLE_VECTORS];
    UNROLLED
    for (size_t i = 0; i < MIDGE_NIBBLE_VECTORS; i++)
        totals[i] = f32_multiply(load_floats(weights + i * VECTOR_BYTES, LANES),
                                 f32_splat((float)-job->format.zero_point));
    for (size_t run = 0; run < job->runs; run++) {
        const uint8_t *scales = weights += NIBBLE_PANEL_ROW;
        i32s sums[MIDGE_NIBBLE_VECTORS] = {i32_splat(0), i32_splat(0), i32_splat(0), i32_splat(0)};
        for (size_t word = 0; word < job->run_words;
             word++, input += (size_t)ELEMENT_NIBBLES * MIDGE_WORD_BYTES)
            add_nibbles(input, weights += NIBBLE_PANEL_ROW, sums);
        UNROLLED
        for (size_t i = 0; i < MIDGE_NIBBLE_VECTORS; i++)
            totals[i] = f32_multiply_add(totals[i], f32_from_i32(sums[i]),
                                         load_floats(scales + i * VECTOR_BYTES, LANES));
    }
    UNROLLED
    for (size_t i = 0; i < MIDGE_NIBBLE_VECTORS; i++) {
        const quarter part = quarter_of(job->columns, i);
        const f32s value = f32_multiply_add(load_floats(job->panel + i * VECTOR_BYTES, LANES),
                                            totals[i], f32_splat(job->format.scale));
        store_floats(job->output + part.first, f32_clamp(value, job->range), part.count);
    }
}

#endif
