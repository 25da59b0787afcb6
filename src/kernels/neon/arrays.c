#include "kernels/neon/vector.h"

#include "kernels/generic/arrays.h"

const midge_array_kernels midge_arrays_neon = ARRAY_KERNELS;
