// Planning as a device does, in a buffer. The way to know its size exactly is to try ever larger
// ones.

#ifndef MIDGE_RUNTIME_HEAP_BUFFER_SIZE_H
#define MIDGE_RUNTIME_HEAP_BUFFER_SIZE_H

#include "base/memory.h"
#include "midge/midge.h"

// Plans in `buffer`. It is called again, with a larger one, if it returns MIDGE_ERROR_MEMORY.
typedef midge_status midge_trial(void *argument, midge_memory *buffer, midge_error *error);

// The buffers are temporary in `owner`, which is on the heap and keeps the last. The caller
// describes a MIDGE_ERROR_MEMORY.
midge_status midge_try_buffers(midge_memory *owner, midge_trial *trial, void *argument,
                               midge_error *error);

#endif
