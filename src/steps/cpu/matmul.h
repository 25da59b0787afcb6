// Matrix products in which neither side is constant. Each task packs the right matrix for itself.

#ifndef MIDGE_STEPS_CPU_MATMUL_H
#define MIDGE_STEPS_CPU_MATMUL_H

#include "steps/cpu/chain.h"

enum {
    MIDGE_MATMUL_LEFT = MIDGE_CHAIN_REGISTERS + 1,
    MIDGE_MATMUL_RIGHT,
    MIDGE_MATMUL_OUTPUT,
    MIDGE_MATMUL_SCRATCH,
    MIDGE_MATMUL_OPERANDS
};

typedef struct midge_matmul_params {
    midge_chain chain;
    midge_epilogue epilogue;
    midge_q8 left; // These three are for int8.
    midge_q8 right;
    midge_multiplier multiplier;
    uint32_t rows;
    uint32_t depth;
    uint32_t columns;
    uint32_t products;
    uint32_t row_parts; // How many tasks share the rows of each product.
    uint32_t worker_bytes;
    bool is_float;
    bool is_right_transposed;
    bool is_parallel;
    // Axis 0 is unused. The other axes hold the strides of both inputs, counted in whole matrices.
    midge_loop batches;
} midge_matmul_params;

extern const midge_step_kind midge_step_matmul_f32;
extern const midge_step_kind midge_step_matmul_q8;

// The scratch bytes that one thread needs. `depth`, `columns` and `is_float` must already be set.
uint64_t midge_matmul_scratch_bytes(const midge_matmul_params *params,
                                    const midge_kernels *kernels);

#endif
