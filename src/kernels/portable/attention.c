#include "kernels/portable/vector.h"

#include "kernels/generic/attention.h"

const midge_attention_kernels midge_attention_portable = ATTENTION_KERNELS;
