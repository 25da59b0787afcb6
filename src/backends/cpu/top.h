// Lowering TOPK_V2 to its vector step.

#ifndef MIDGE_BACKENDS_CPU_TOP_H
#define MIDGE_BACKENDS_CPU_TOP_H

#include "backends/cpu/cpu.h"

bool midge_is_vector_top(const midge_node *node);
midge_status midge_lower_vector_top(midge_node_group *fused);

#endif
