#include "kernels/avx2/vector.h"

#include "kernels/generic/f32.h"

const midge_f32_kernels midge_f32_avx2 = F32_KERNELS;
