#include "kernels/neon/vector.h"

#include "kernels/generic/attention.h"

const midge_attention_kernels midge_attention_neon = ATTENTION_KERNELS;
