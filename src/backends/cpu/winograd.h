// When to use Winograd's method, and how it transforms the weights.

#ifndef MIDGE_BACKENDS_CPU_WINOGRAD_H
#define MIDGE_BACKENDS_CPU_WINOGRAD_H

#include "backends/cpu/arrangement.h"

// The best size of block for a dense convolution, or 0 if Winograd's method does not suit it or
// would not clearly beat `gemm_cost`, the vector operations that gemm takes for one image.
uint8_t midge_choose_winograd_block(const midge_arrangement *layer, double gemm_cost);

// Turns the nine taps of one output channel into its planes. The elements are floats or int16.
// `taps` must have room for twice the planes, and is overwritten.
void midge_transform_filter(const midge_arrangement *layer, void *taps, void *planes);

#endif
