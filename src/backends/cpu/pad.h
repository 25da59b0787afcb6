// Lowering a large PAD so that it writes each byte once. The reference fills the whole output
// first, which takes fewer steps.

#ifndef MIDGE_BACKENDS_CPU_PAD_H
#define MIDGE_BACKENDS_CPU_PAD_H

#include "backends/cpu/cpu.h"

bool midge_is_large_pad(const midge_node *node);
midge_status midge_lower_large_pad(midge_node_group *fused);

#endif
