// Reading the buffers that the caller declares in midge_options.bound_buffers.

#ifndef MIDGE_RUNTIME_HEAP_DECLARATIONS_H
#define MIDGE_RUNTIME_HEAP_DECLARATIONS_H

#include "graph/bindings.h"

// Checks the declarations. None of the buffers has memory yet.
midge_status midge_bindings_create(const midge_heap *heap, const midge_entry *entry,
                                   const midge_bound_buffer *declared, size_t count,
                                   midge_bindings **bindings, midge_error *error);

// Whether both put the same tensors into the same buffers, so that one plan serves both. Accepts
// NULL.
bool midge_bindings_alike(const midge_bindings *a, const midge_bindings *b);

void midge_bindings_free(midge_bindings *bindings); // Accepts NULL.

#endif
