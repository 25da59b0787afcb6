#include "kernels/avx2/vector.h"

#include "kernels/generic/arrays.h"

const midge_array_kernels midge_arrays_avx2 = ARRAY_KERNELS;
