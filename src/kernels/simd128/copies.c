#include "kernels/simd128/vector.h"

#include "kernels/generic/copies.h"

const midge_copy_kernels midge_copies_simd128 = COPY_KERNELS;
