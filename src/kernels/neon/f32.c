#include "kernels/neon/vector.h"

#include "kernels/generic/f32.h"

const midge_f32_kernels midge_f32_neon = F32_KERNELS;
