// Parts of CAST that other operators reuse.

#ifndef MIDGE_OPS_ELEMENTWISE_CAST_H
#define MIDGE_OPS_ELEMENTWISE_CAST_H

#include "ops/op.h"

// Converts the first input to the type of the output.
midge_status midge_lower_cast(midge_node *node);

// Casts the first input to float32, emits the float32 step `kind`, and casts back to the output's
// float type.
midge_status midge_emit_in_float32(midge_node *node, const midge_step_kind *kind,
                                   const void *params, size_t params_size);

#endif
