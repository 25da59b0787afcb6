// Finding the nodes that can be lowered together.

#ifndef MIDGE_BACKENDS_CPU_FUSION_H
#define MIDGE_BACKENDS_CPU_FUSION_H

#include "backends/cpu/cpu.h"

// Calls `lower` for every group of the partition, in an order in which they can run.
midge_status midge_fuse(const midge_partition *partition,
                        midge_status (*lower)(midge_fused *fused));

#endif
