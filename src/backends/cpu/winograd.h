// Packing the weights for Winograd's method.

#ifndef MIDGE_BACKENDS_CPU_WINOGRAD_H
#define MIDGE_BACKENDS_CPU_WINOGRAD_H

#include "backends/cpu/arrangement.h"

uint64_t midge_winograd_bytes(const midge_arrangement *layer);

midge_status midge_pack_winograd(midge_node *node, const midge_arrangement *layer,
                                 const float *weights, const float *biases, float *packed);

#endif
