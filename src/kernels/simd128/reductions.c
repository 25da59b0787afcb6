#include "kernels/simd128/vector.h"

#include "kernels/generic/reductions.h"

const midge_reduction_kernels midge_reductions_simd128 = REDUCTION_KERNELS;
