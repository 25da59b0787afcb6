// Choosing how a convolution is cut into tiles.

#ifndef MIDGE_BACKENDS_CPU_TILING_H
#define MIDGE_BACKENDS_CPU_TILING_H

#include "steps/cpu/tiled.h"

// These take parameters with a shape and an element size, and fill in all that concerns tiles. They
// return false if a tile would need too much memory, as it may under a vast dilation.
bool midge_tile_gemm(midge_tiled_params *params, const midge_product_kernels *products,
                     uint32_t threads);
bool midge_tile_depthwise(midge_tiled_params *params, const midge_product_kernels *products,
                          uint32_t threads);

#endif
