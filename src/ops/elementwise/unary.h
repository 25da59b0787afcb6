// What the element-wise operators of one input share, and what back ends need to know of them.

#ifndef MIDGE_OPS_ELEMENTWISE_UNARY_H
#define MIDGE_OPS_ELEMENTWISE_UNARY_H

#include "ops/quantized.h"
#include "steps/elementwise/unary.h"
#include "steps/elementwise/unary_quantized.h"

// The options of a prepared node that applies a midge_unary_function, or NULL for any other node.
const midge_unary_params *midge_unary_of(const midge_node *node);

// If a prepared node maps quantised 8-bit elements to others one by one, as all 8-bit activations
// and a requantising QUANTIZE do, fills `table` with the output's byte for each byte of the input.
// Otherwise returns false.
bool midge_unary_table(const midge_node *node, uint8_t table[MIDGE_LOOKUP_BYTES]);

// Whether the tensors of a node with a midge_unary_function are quantised. ABS and NEG also take
// plain integers.
bool midge_unary_is_quantized(const midge_node *node);

// Checks what a quantised node's function demands of its scales and zero points.
midge_status midge_check_quantized_unary(midge_node *node);

// The numbers that the functions below give to their steps, for other back ends to use.
midge_piecewise_linear midge_lines_of(const midge_node *node);
midge_sigmoid_params midge_sigmoid_of(const midge_node *node);
midge_operand midge_curve_q16_table(midge_node *node); // A midge_bounded_table.

// Lowers an 8-bit QUANTIZE or a function from CLAMP to NEG. These are piecewise linear.
midge_status midge_lower_lines_q8(midge_node *node);
midge_status midge_lower_lines(midge_node *node); // For wider types.

// These lower the non-linear functions. They are separate so that firmware that uses none of them
// does not link their mathematics.
midge_status midge_lower_curve_q8(midge_node *node);
midge_status midge_lower_curve_q16(midge_node *node);   // EXP, GELU, LOG and RSQRT.
midge_status midge_lower_sigmoid_q16(midge_node *node); // LOGISTIC and TANH.
midge_status midge_lower_sqrt_q16(midge_node *node);

#endif
