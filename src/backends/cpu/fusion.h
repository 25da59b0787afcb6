// Finding the nodes that can be lowered together.

#ifndef MIDGE_BACKENDS_CPU_FUSION_H
#define MIDGE_BACKENDS_CPU_FUSION_H

#include "backends/cpu/cpu.h"

// Lowers every group of the partition, in an order in which they can run.
midge_status midge_lower_in_groups(const midge_partition *partition);

#endif
