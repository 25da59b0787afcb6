// Layers that multiply their weights by a single vector.

#ifndef MIDGE_BACKENDS_CPU_GEMV_H
#define MIDGE_BACKENDS_CPU_GEMV_H

#include "backends/cpu/arrangement.h"

// If the layer suits a gemv step, divides it among the threads for that step and returns its kind.
// Otherwise returns NULL. The weights are packed as for gemm either way.
const midge_step_kind *midge_choose_gemv(midge_arrangement *layer, uint32_t threads);

#endif
