// BATCH_MATMUL and FULLY_CONNECTED, where the right side cannot be packed beforehand.

#ifndef MIDGE_BACKENDS_CPU_MATMUL_H
#define MIDGE_BACKENDS_CPU_MATMUL_H

#include "backends/cpu/cpu.h"

bool midge_is_matmul(const midge_node *node);

// The group's first node is the product.
midge_status midge_lower_matmul(midge_node_group *fused);

#endif
