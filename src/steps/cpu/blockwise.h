// FULLY_CONNECTED with blockwise 4-bit weights, on rows that have been quantised.

#ifndef MIDGE_STEPS_CPU_BLOCKWISE_H
#define MIDGE_STEPS_CPU_BLOCKWISE_H

#include "kernels/kernels.h"
#include "steps/step.h"

enum {
    MIDGE_BLOCKWISE_INPUT,
    MIDGE_BLOCKWISE_FORMATS,
    MIDGE_BLOCKWISE_WEIGHTS,
    MIDGE_BLOCKWISE_OUTPUT,
    MIDGE_BLOCKWISE_STAGED, // Scratch that holds the whole input, staged as words.
    MIDGE_BLOCKWISE_OPERANDS
};

typedef struct midge_blockwise_params {
    uint32_t rows;
    uint32_t columns;
    uint32_t runs;
    uint32_t run_words;
    midge_range range;
} midge_blockwise_params;

extern const midge_step_kind midge_step_blockwise;

static inline size_t midge_nibble_columns(const midge_kernels *kernels) {
    return (size_t)MIDGE_NIBBLE_VECTORS * kernels->q8->products.lanes;
}

static inline uint64_t midge_nibble_panel_bytes(const midge_blockwise_params *params,
                                                const midge_kernels *kernels) {
    return (2 + (uint64_t)params->runs * (1 + params->run_words)) * midge_nibble_columns(kernels) *
           MIDGE_WORD_BYTES;
}

#endif
