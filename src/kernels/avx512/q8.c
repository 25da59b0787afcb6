#define MANY_ROWS_KERNELS (&midge_short_sums_avx512)

#include "kernels/avx512/vector.h"
#include "kernels/many_rows.h"

#include "kernels/generic/x86_partial_sums.h"

#include "kernels/generic/q8.h"

const midge_q8_kernels midge_q8_avx512 = Q8_KERNELS;
