#include "kernels/neon/vector.h"

#include "kernels/generic/reductions.h"

const midge_reduction_kernels midge_reductions_neon = REDUCTION_KERNELS;
