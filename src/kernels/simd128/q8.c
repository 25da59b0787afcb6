#include "kernels/simd128/vector.h"

#include "kernels/simd128/partial_sums.h"

#include "kernels/generic/q8.h"

const midge_q8_kernels midge_q8_simd128 = Q8_KERNELS;
