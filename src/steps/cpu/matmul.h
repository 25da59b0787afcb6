// Matrix products whose right side cannot be packed ahead. Each task packs columns for itself.

#ifndef MIDGE_STEPS_CPU_MATMUL_H
#define MIDGE_STEPS_CPU_MATMUL_H

#include "steps/cpu/chain.h"
#include "steps/cpu/product.h"

enum {
    MIDGE_MATMUL_LEFT = MIDGE_CHAIN_REGISTERS + 1,
    MIDGE_MATMUL_OUTPUT,
    MIDGE_MATMUL_SCRATCH,
    MIDGE_MATMUL_PRODUCT, // The first of the product's operands.
    MIDGE_MATMUL_OPERANDS = MIDGE_MATMUL_PRODUCT + MIDGE_PRODUCT_OPERANDS
};

typedef struct midge_matmul_params {
    midge_chain chain;
    // Each of the output's `matrices` is cut into row_parts by column_parts blocks.
    uint32_t matrices;
    uint32_t row_parts;
    uint32_t column_parts;
    uint32_t worker_bytes;
    bool is_parallel;
    midge_product product;
} midge_matmul_params;

extern const midge_step_kind midge_step_matmul_f32;
extern const midge_step_kind midge_step_matmul_q8; // For all the integer types.

#endif
