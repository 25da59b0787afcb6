// Reading a layer's constant weights for packing.

#ifndef MIDGE_BACKENDS_CPU_STORED_WEIGHTS_H
#define MIDGE_BACKENDS_CPU_STORED_WEIGHTS_H

#include "backends/cpu/cpu.h"

// The input of the DEQUANTIZE that computes float32 weights, or else the weights themselves.
midge_tensor midge_stored_weights(const midge_node *node);

// Reads the weights as an aligned array in the order of their shape: of float if they are floats,
// and otherwise of int8_t. uint8 weights have 128 subtracted. The array may be in temporary memory,
// so call this inside a recipe's `fill`. Not for MIDGE_SCHEME_MIXED.
midge_status midge_read_weights(midge_node *node, const void **weights);

#endif
