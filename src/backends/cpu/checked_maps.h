// Lowering the maps that can fail: integer division by zero, and a negative integer exponent. A
// chain cannot fail, so a step before it checks the second input.

#ifndef MIDGE_BACKENDS_CPU_CHECKED_MAPS_H
#define MIDGE_BACKENDS_CPU_CHECKED_MAPS_H

#include "backends/cpu/cpu.h"

bool midge_is_checked_map(const midge_node *node);
midge_status midge_lower_checked_map(midge_node_group *fused);

#endif
