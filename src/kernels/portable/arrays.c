#include "kernels/portable/vector.h"

#include "kernels/generic/arrays.h"

const midge_array_kernels midge_arrays_portable = ARRAY_KERNELS;
