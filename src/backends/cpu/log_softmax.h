// Lowering an 8-bit LOG_SOFTMAX to a step with tables.

#ifndef MIDGE_BACKENDS_CPU_LOG_SOFTMAX_H
#define MIDGE_BACKENDS_CPU_LOG_SOFTMAX_H

#include "backends/cpu/cpu.h"

bool midge_is_log_softmax_q8(const midge_node *node);
midge_status midge_lower_log_softmax_q8(midge_node_group *fused);

#endif
