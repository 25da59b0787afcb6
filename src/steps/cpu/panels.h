// Helpers for packing weights into panels, either while planning or during a run.

#ifndef MIDGE_STEPS_CPU_PANELS_H
#define MIDGE_STEPS_CPU_PANELS_H

#include "kernels/kernels.h"

static inline size_t midge_panel_columns(const midge_product_kernels *products) {
    return (size_t)products->lanes * products->panel_vectors;
}

// How many words gemm reads for `elements` adjacent elements, rounded up to whole steps.
static inline size_t midge_words_for(const midge_product_kernels *products, size_t elements) {
    return midge_round_up(midge_divide_up(elements, products->depth), products->step_words);
}

static inline uint64_t midge_panels_bytes(const midge_product_kernels *products, uint32_t columns,
                                          uint64_t words) {
    return midge_round_up(columns, products->lanes) * (products->header_words + words) *
           MIDGE_WORD_BYTES;
}

// How many words hold a column's constant weights, if gemm takes `words` words of input. Kernels
// with 16-bit elements get byte panels, which need half as many.
static inline uint64_t midge_stored_words(const midge_product_kernels *products, uint64_t words) {
    return products->depth == 2 ? (words + 1) / 2 : words;
}

// Columns of weights, stored one after another.
typedef struct midge_columns {
    const uint8_t *start;
    size_t count;
    size_t words; // The length of each column.
} midge_columns;

// Copies `columns` into the weights of a panel that is `width` columns wide, from column `first`
// on.
void midge_place_columns(const midge_kernels *kernels, midge_columns columns, size_t step_words,
                         size_t first, size_t width, uint8_t *weights);

// Packs a matrix as weights for the float gemm, with zero biases. midge_panels_bytes gives the
// size.
void midge_pack_floats(const midge_kernels *kernels, midge_float_matrix matrix, uint8_t *panels);

// The kernel_name of the steps that multiply by panels.
const char *midge_gemm_name_f32(const midge_kernels *kernels);
const char *midge_gemm_name_q8(const midge_kernels *kernels);

#endif
