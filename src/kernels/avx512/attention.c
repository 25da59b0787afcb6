#include "kernels/avx512/vector.h"

#include "kernels/generic/attention.h"

const midge_attention_kernels midge_attention_avx512 = ATTENTION_KERNELS;
