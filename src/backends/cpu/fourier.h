// Lowering RFFT2D of many single rows to a vector step.

#ifndef MIDGE_BACKENDS_CPU_FOURIER_H
#define MIDGE_BACKENDS_CPU_FOURIER_H

#include "backends/cpu/cpu.h"

bool midge_is_rfft_of_frames(const midge_node *node);
midge_status midge_lower_rfft_of_frames(midge_node_group *fused);

#endif
