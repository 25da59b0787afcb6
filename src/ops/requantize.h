// Few models need to convert the elements that an operator copies, so firmware links that code only
// with a row that asks for it.

#ifndef MIDGE_OPS_REQUANTIZE_H
#define MIDGE_OPS_REQUANTIZE_H

#include "ops/op.h"

// The `open` of such a row.
midge_status midge_open_requantize(const midge_options *options, midge_settings *settings,
                                   midge_memory *memory, midge_error *error);

#endif
