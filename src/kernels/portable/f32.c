#include "kernels/portable/vector.h"

#include "kernels/generic/f32.h"

const midge_f32_kernels midge_f32_portable = F32_KERNELS;
