#ifdef __aarch64__
#define MANY_ROWS_KERNELS (&midge_short_sums_neon)
#endif

#include "kernels/many_rows.h"
#include "kernels/neon/vector.h"

#include "kernels/neon/partial_sums.h"

#include "kernels/generic/q8.h"

const midge_q8_kernels midge_q8_neon = Q8_KERNELS;
