// Requantisation for operators that copy elements between tensors of different scales. Few models
// need it, so firmware links this code only if a registration asks for it.

#ifndef MIDGE_OPS_REQUANTIZE_H
#define MIDGE_OPS_REQUANTIZE_H

#include "ops/op.h"

// A registration asks for requantisation by using this as its `open` function.
midge_status midge_open_requantize(const midge_options *options, midge_settings *settings,
                                   midge_memory *memory, midge_error *error);

#endif
