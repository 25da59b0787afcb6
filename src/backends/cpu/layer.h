// Convolutions and matrix products with constant weights.

#ifndef MIDGE_BACKENDS_CPU_LAYER_H
#define MIDGE_BACKENDS_CPU_LAYER_H

#include "backends/cpu/cpu.h"

// `pad` is a PAD that it would have to take in, or NULL.
bool midge_is_packed_layer(const midge_node *node, const midge_node *pad);

// Whether such a layer is computed by one step, which can then be the head of a chain.
bool midge_is_one_step(const midge_node *node);

// `member` is the layer: the first node, or the one after a PAD.
midge_status midge_lower_packed_layer(midge_fused *fused, uint32_t member);

#endif
