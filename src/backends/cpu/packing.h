// Packing a layer's weights and biases into the panels that the kernels read.

#ifndef MIDGE_BACKENDS_CPU_PACKING_H
#define MIDGE_BACKENDS_CPU_PACKING_H

#include "backends/cpu/arrangement.h"

uint64_t midge_packed_bytes(const midge_arrangement *layer);

midge_operand midge_pack(midge_node *node, const midge_arrangement *layer);

// For 16-bit inputs: whether no sum of products, in any phase, can outgrow 32 bits, and what
// finishes each sum.
bool midge_sums_fit(const midge_node *node, const midge_arrangement *layer);
midge_operand midge_pack_q16_channels(midge_node *node, const midge_arrangement *layer);

#endif
