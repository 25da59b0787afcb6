#include "kernels/neon/vector.h"

#include "kernels/neon/long_lanes.h"

#include "kernels/generic/quantized_rows.h"

const midge_quantized_row_kernels midge_quantized_rows_neon = QUANTIZED_ROW_KERNELS;
