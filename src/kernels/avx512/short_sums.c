#include "kernels/avx512/vector.h"

#include "kernels/generic/x86_short_sums.h"

#include "kernels/generic/short_sums.h"

const midge_many_rows_kernels midge_short_sums_avx512 = SHORT_SUM_KERNELS;
