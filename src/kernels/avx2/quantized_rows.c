#include "kernels/avx2/vector.h"

#include "kernels/generic/x86_long_lanes.h"

#include "kernels/generic/quantized_rows.h"

const midge_quantized_row_kernels midge_quantized_rows_avx2 = QUANTIZED_ROW_KERNELS;
