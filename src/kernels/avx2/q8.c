#define MANY_ROWS_KERNELS (&midge_short_sums_avx2)

#include "kernels/avx2/vector.h"
#include "kernels/many_rows.h"

#include "kernels/generic/x86_partial_sums.h"

#include "kernels/generic/q8.h"

const midge_q8_kernels midge_q8_avx2 = Q8_KERNELS;
