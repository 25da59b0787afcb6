#include "kernels/avx2/vector.h"

#include "kernels/generic/reductions.h"

const midge_reduction_kernels midge_reductions_avx2 = REDUCTION_KERNELS;
