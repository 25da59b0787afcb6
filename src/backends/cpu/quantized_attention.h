// Attention in int8 or int16, as one group of nodes:
//
//     BATCH_MATMUL -> any maps -> SOFTMAX -> BATCH_MATMUL
//
// RESHAPEs may come anywhere. No pass is involved, since every node keeps its own rounding.

#ifndef MIDGE_BACKENDS_CPU_QUANTIZED_ATTENTION_H
#define MIDGE_BACKENDS_CPU_QUANTIZED_ATTENTION_H

#include "backends/cpu/cpu.h"

// The position of the SOFTMAX in a group that is growing into attention, or 0 in any other group.
uint32_t midge_softmax_position(const midge_node_group *fused);

// Whether the node is the SOFTMAX, or a node after it, that the group needs next. The group's first
// node must be lowered by midge_lower_matmul.
bool midge_continues_attention(const midge_node *node, midge_node_group *fused);

// Whether the group has its second product.
bool midge_is_whole_attention(midge_node_group *fused);

midge_status midge_lower_quantized_attention(midge_node_group *fused);

#endif
