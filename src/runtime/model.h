// A model on the heap: a checked file, and the constants that its interpreters share.

#ifndef MIDGE_RUNTIME_MODEL_H
#define MIDGE_RUNTIME_MODEL_H

#include <stdatomic.h>

#include "graph/emit.h"
#include "os/os.h"

struct midge_model {
    midge_file file;
    size_t size;
    midge_mapping mapping; // Empty if the bytes are the caller's.
    midge_store *store;
    atomic_size_t holders; // The caller and each interpreter.
};

// Describes a MIDGE_ERROR_MEMORY from the heap, and returns `status` whatever it is.
midge_status midge_explain_heap(midge_status status, midge_error *error);

// The size of buffer to try after midge_build_in_buffer has had one.
midge_status midge_grow_buffer(const midge_memory *tried, bool is_exact, size_t *capacity,
                               midge_error *error);

#endif
