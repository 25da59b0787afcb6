#include "kernels/simd128/vector.h"

#include "kernels/generic/f32.h"

const midge_f32_kernels midge_f32_simd128 = F32_KERNELS;
