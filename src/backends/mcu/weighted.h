// What the lowerings of nodes with weights share.

#ifndef MIDGE_BACKENDS_MCU_WEIGHTED_H
#define MIDGE_BACKENDS_MCU_WEIGHTED_H

#include "backends/mcu/layer.h"
#include "ops/nn/weighted.h"

// Whether the kernels can do the node's arithmetic: its types, sizes and zero points suit them.
bool midge_mcu_claims_numbers(midge_node *node);

midge_mcu_numbers midge_mcu_weighted_numbers(const midge_node *node);

// For int16 and float32.
midge_mcu_format midge_mcu_format_of(const midge_node *node);

// The node's bias, or zeros if it has none.
midge_operand midge_mcu_bias_operand(midge_node *node);

// Whether to use midge_mcu_folded_bias. That is a new constant, which an interpreter would have to
// keep in RAM, so only a compiled model does.
bool midge_mcu_folds_zero_point(const midge_node *node);

// The bias of an int8 node whose weights are [channel, depth] or [depth, channel], less the input's
// zero point times each channel's sum of weights.
midge_operand midge_mcu_folded_bias(midge_node *node);

#endif
