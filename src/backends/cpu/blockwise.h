// FULLY_CONNECTED with constant, blockwise 4-bit weights.

#ifndef MIDGE_BACKENDS_CPU_BLOCKWISE_H
#define MIDGE_BACKENDS_CPU_BLOCKWISE_H

#include "backends/cpu/cpu.h"

bool midge_is_blockwise(const midge_node *node);

midge_status midge_lower_blockwise(midge_node_group *fused);

#endif
