// Packing a layer's weights and biases into the panels that the kernels read.

#ifndef MIDGE_BACKENDS_CPU_PACKING_H
#define MIDGE_BACKENDS_CPU_PACKING_H

#include "backends/cpu/arrangement.h"

uint64_t midge_packed_bytes(const midge_arrangement *layer);

midge_operand midge_pack(midge_node *node, const midge_arrangement *layer);

// For 16-bit inputs: packs the bias and the multiplier of each output channel.
midge_operand midge_pack_q16_channels(midge_node *node, const midge_arrangement *layer);

#endif
