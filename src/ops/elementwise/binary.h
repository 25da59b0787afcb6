// ADD, SUB, MUL and PRELU. Their nodes' options are a midge_binary_params.

#ifndef MIDGE_OPS_ELEMENTWISE_BINARY_H
#define MIDGE_OPS_ELEMENTWISE_BINARY_H

#include "ops/op.h"
#include "steps/binary.h"

extern const midge_op_def midge_add_def;

// Emits a step whose operands are both inputs and the output, which may overwrite either.
midge_status midge_emit_binary(midge_node *node, const midge_step_kind *kind, const void *params,
                               size_t params_size);

#endif
