// CAST, for the operators that come down to it.

#ifndef MIDGE_OPS_ELEMENTWISE_CAST_H
#define MIDGE_OPS_ELEMENTWISE_CAST_H

#include "ops/op.h"

// Converts the first input to the type of the output.
midge_status midge_lower_cast(midge_node *node);

// Emits a float32 step for the first input and the output, which have another type of floats.
midge_status midge_emit_in_float32(midge_node *node, const midge_step_kind *kind,
                                   const void *params, size_t params_size);

#endif
