// Parts of QUANTIZE and DEQUANTIZE that other operators reuse.

#ifndef MIDGE_OPS_ELEMENTWISE_QUANTIZE_H
#define MIDGE_OPS_ELEMENTWISE_QUANTIZE_H

#include "ops/op.h"

// These turn the first input into the float32 output.
midge_status midge_prepare_dequantize(midge_node *node);
midge_status midge_lower_dequantize_integers(midge_node *node);
midge_status midge_lower_dequantize_f16(midge_node *node);

// Room for a tensor's elements as float32.
midge_operand midge_float32_scratch(midge_node *node, const midge_tensor *tensor);

// These dequantise one of the node's inputs into `reals`, and quantise `reals` into its first
// output. A node may call each function only once.
midge_status midge_emit_dequantize(midge_node *node, const midge_tensor *input,
                                   midge_operand reals);
midge_status midge_emit_quantize(midge_node *node, midge_operand reals);

// Dequantises the first input, emits the float32 step `kind`, and quantises into the output.
midge_status midge_emit_dequantized(midge_node *node, const midge_step_kind *kind,
                                    const void *params, size_t params_size);

#endif
