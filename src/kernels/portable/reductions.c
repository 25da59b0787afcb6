#include "kernels/portable/vector.h"

#include "kernels/generic/reductions.h"

const midge_reduction_kernels midge_reductions_portable = REDUCTION_KERNELS;
