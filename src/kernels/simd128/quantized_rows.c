#include "kernels/simd128/vector.h"

#include "kernels/simd128/long_lanes.h"

#include "kernels/generic/quantized_rows.h"

const midge_quantized_row_kernels midge_quantized_rows_simd128 = QUANTIZED_ROW_KERNELS;
