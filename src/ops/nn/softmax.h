// What a back end needs to know about a quantised SOFTMAX.

#ifndef MIDGE_OPS_NN_SOFTMAX_H
#define MIDGE_OPS_NN_SOFTMAX_H

#include "graph/emit.h"
#include "steps/nn/softmax.h"

midge_softmax_q8_params midge_softmax_q8_of(const midge_node *node, int32_t output_zero_point);
midge_softmax_q16_params midge_softmax_q16_of(const midge_node *node);

// A constant midge_softmax_tables.
midge_operand midge_softmax_tables_operand(midge_node *node);

#endif
