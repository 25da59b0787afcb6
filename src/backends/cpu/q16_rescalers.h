// The constant that turns the sums of an int16 layer into its outputs.

#ifndef MIDGE_BACKENDS_CPU_Q16_RESCALERS_H
#define MIDGE_BACKENDS_CPU_Q16_RESCALERS_H

#include "backends/cpu/cpu.h"

// An array of midge_q16_rescaler for `columns` columns, where column c is the node's channel c %
// channels. Each sum has at most `depth` terms. The node's bias must be constant.
midge_operand midge_q16_rescalers(midge_node *node, size_t columns, uint32_t depth);

#endif
