// A model on the heap: a checked file, and the constants that its interpreters share.

#ifndef MIDGE_RUNTIME_HEAP_MODEL_H
#define MIDGE_RUNTIME_HEAP_MODEL_H

#include <stdatomic.h>

#include "graph/emit.h"
#include "runtime/heap/source.h"

struct midge_model {
    midge_file file;
    size_t size;
    midge_source source;
    // What interpreters on the heap run: `file`, or a copy that points to its external weights.
    midge_file resolved;
    midge_memory resolved_memory;
    // The result of loading the external weights. NULL if the model has none.
    midge_error *weights_error;
    char *folder; // The folder of the model's file, if it has external weights. May be NULL.
    midge_store *store;
    atomic_size_t
        reference_count; // The reference count: one for the caller, and one for each interpreter.
};

// Returns `status`, unless planning may have failed because the external weights are not loaded. In
// that case it returns the error from loading them.
midge_status midge_model_blame_weights(const midge_model *model, midge_status status,
                                       midge_error *error);

// Fails if the model's file has changed, or is too large for an interpreter in a buffer.
midge_status midge_model_check_for_buffer(const midge_model *model, midge_error *error);

#endif
