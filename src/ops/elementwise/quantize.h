// DEQUANTIZE, for the operators that start with it.

#ifndef MIDGE_OPS_ELEMENTWISE_QUANTIZE_H
#define MIDGE_OPS_ELEMENTWISE_QUANTIZE_H

#include "ops/op.h"

// These turn the first input into the float32 output.
midge_status midge_prepare_dequantize(midge_node *node);
midge_status midge_lower_dequantize_integers(midge_node *node);
midge_status midge_lower_dequantize_f16(midge_node *node);

#endif
