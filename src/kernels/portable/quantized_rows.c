#include "kernels/portable/vector.h"

#include "kernels/portable/long_lanes.h"

#include "kernels/generic/quantized_rows.h"

const midge_quantized_row_kernels midge_quantized_rows_portable = QUANTIZED_ROW_KERNELS;
