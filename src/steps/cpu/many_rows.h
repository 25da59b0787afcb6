// Decides which layers may use the kernels of kernels/many_rows.h, and gives them what they need.
// A layer's table of limits, if it has one, follows its last panel.

#ifndef MIDGE_STEPS_CPU_MANY_ROWS_H
#define MIDGE_STEPS_CPU_MANY_ROWS_H

#include "steps/cpu/tile.h"

// These three are only for layers that run by gemm. The limits do not depend on the number of rows,
// so plans with different shapes can share the packed weights.
size_t midge_limits_bytes(const midge_tiled_params *params, const midge_product_kernels *products);
void midge_pack_limits(const midge_tiled_params *params, const midge_product_kernels *products,
                       midge_parallel *parallel, uint8_t *panels);
size_t midge_many_rows_scratch_bytes(const midge_tiled_params *params,
                                     const midge_product_kernels *products);

// Returns false if `gemm` is left to the ordinary kernel.
bool midge_multiply_many_rows(const midge_tiled_job *job, const midge_gemm *gemm, uint8_t *scratch);

#endif
