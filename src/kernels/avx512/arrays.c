#include "kernels/avx512/vector.h"

#include "kernels/generic/arrays.h"

const midge_array_kernels midge_arrays_avx512 = ARRAY_KERNELS;
