#include "kernels/portable/vector.h"

#include "kernels/portable/partial_sums.h"

#include "kernels/generic/q8.h"

const midge_q8_kernels midge_q8_portable = Q8_KERNELS;
