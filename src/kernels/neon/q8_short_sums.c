#include "kernels/neon/vector.h"

#include "kernels/neon/short_sums.h"

#include "kernels/generic/short_sums.h"

const midge_many_rows_kernels midge_short_sums_neon = SHORT_SUM_KERNELS;
