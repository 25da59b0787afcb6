// The back end for microcontrollers: kernels that read weights in place, and plans that need
// little RAM. Each operator has its own registration, so firmware links only the kernels that it
// uses.

#ifndef MIDGE_BACKENDS_MCU_MCU_H
#define MIDGE_BACKENDS_MCU_MCU_H

#include "plan/backend.h"
#include "steps/mcu/steps.h"

extern const midge_backend midge_mcu_backend;

// Whether a node that this back end has claimed is lowered to one midge_mcu_layer, which reads
// nothing but constants and its first input.
bool midge_mcu_is_plain_layer(const midge_node *node);

// Whether the node is a PAD. A PAD that this back end has claimed is fused into the layer after it.
static inline bool midge_mcu_is_pad(const midge_node *node) {
    return node->def->code == TFL_OP_PAD;
}

// Returns true and sets `reader` if the node right after `node` is the only one that reads its
// output, and takes that as its first input. Always false with an offline plan.
bool midge_mcu_only_reader(const midge_node *node, midge_node *reader);

// Lowers a partition so that tensors past max_tensor_bytes keep only a few rows in memory.
midge_status midge_mcu_lower_rolling(const midge_partition *partition);

#endif
