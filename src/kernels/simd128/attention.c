#include "kernels/simd128/vector.h"

#include "kernels/generic/attention.h"

const midge_attention_kernels midge_attention_simd128 = ATTENTION_KERNELS;
