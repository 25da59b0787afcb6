#include "kernels/simd128/vector.h"

#include "kernels/generic/arrays.h"

const midge_array_kernels midge_arrays_simd128 = ARRAY_KERNELS;
