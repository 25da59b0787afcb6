// The variable tensors in which recurrent operators keep their state.
//
// Most keep their value from run to run. But if a layer has an initial state or a varying batch
// size, converters mark the result of an earlier node as a variable. Such a variable starts afresh
// in each run.

#ifndef MIDGE_OPS_RECURRENT_VARIABLE_H
#define MIDGE_OPS_RECURRENT_VARIABLE_H

#include "ops/op.h"

midge_status midge_expect_variable(midge_node *node, const midge_tensor *tensor);

// The operand for an input. If the file marks it as a variable, steps may write to it.
midge_operand midge_writable_operand(midge_node *node, const midge_tensor *tensor);

#endif
