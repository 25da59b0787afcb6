#include "kernels/avx512/vector.h"

#include "kernels/generic/reductions.h"

const midge_reduction_kernels midge_reductions_avx512 = REDUCTION_KERNELS;
