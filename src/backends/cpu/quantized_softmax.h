// SOFTMAX from 8 bits to 8 bits, or from 16 to 16.

#ifndef MIDGE_BACKENDS_CPU_QUANTIZED_SOFTMAX_H
#define MIDGE_BACKENDS_CPU_QUANTIZED_SOFTMAX_H

#include "backends/cpu/cpu.h"
#include "steps/cpu/quantized_softmax.h"

bool midge_is_quantized_softmax(const midge_node *node);

// Fills in `softmax`, and returns the operand of its tables.
midge_operand midge_read_quantized_softmax(midge_node *node, midge_quantized_softmax *softmax);

midge_status midge_lower_quantized_softmax(midge_node_group *fused);

#endif
