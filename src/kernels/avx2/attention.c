#include "kernels/avx2/vector.h"

#include "kernels/generic/attention.h"

const midge_attention_kernels midge_attention_avx2 = ATTENTION_KERNELS;
