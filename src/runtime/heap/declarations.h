// Reading the buffers that the caller declares in midge_options.bound_buffers.

#ifndef MIDGE_RUNTIME_HEAP_DECLARATIONS_H
#define MIDGE_RUNTIME_HEAP_DECLARATIONS_H

#include "graph/bindings.h"

// Fills `bindings`, whose memory is set. The caller releases that memory, even on failure.
midge_status midge_declare_bindings(const midge_options *options, const midge_entry *entry,
                                    midge_bindings *bindings, midge_error *error);

#endif
