// Planning in a buffer, as a device does. The exact size is found by trying larger and larger
// buffers until the plan fits.

#ifndef MIDGE_RUNTIME_HEAP_BUFFER_SIZE_H
#define MIDGE_RUNTIME_HEAP_BUFFER_SIZE_H

#include "base/memory.h"
#include "midge/midge.h"

// A function that plans in `buffer`. If it returns MIDGE_ERROR_MEMORY, it is called again with a
// larger buffer.
typedef midge_status midge_trial(void *argument, midge_memory *buffer, midge_error *error);

// The buffers come from the temporary stack of `owner`, which is on the heap. The last buffer stays
// allocated. On MIDGE_ERROR_MEMORY, the caller must write the error's message.
midge_status midge_try_buffers(midge_memory *owner, midge_trial *trial, void *argument,
                               midge_error *error);

#endif
