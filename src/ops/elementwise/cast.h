// CAST, for the operators that come down to it.

#ifndef MIDGE_OPS_ELEMENTWISE_CAST_H
#define MIDGE_OPS_ELEMENTWISE_CAST_H

#include "ops/op.h"

// Converts the first input to the type of the output.
midge_status midge_lower_cast(midge_node *node);

#endif
