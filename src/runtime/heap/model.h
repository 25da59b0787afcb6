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
    // Why the external weights are not loaded, unless its status is OK. NULL if there are none.
    midge_error *weights_error;
    char *folder; // That of the file, if it has external weights. May be NULL.
    midge_store *store;
    atomic_size_t holders; // The caller and each interpreter.
};

// Returns `status`, or else the reason why the model's external weights could not be loaded, if
// that may be why a plan has failed.
midge_status midge_model_blame_weights(const midge_model *model, midge_status status,
                                       midge_error *error);

// Fails if the model's file has changed, or is too large for an interpreter in a buffer.
midge_status midge_model_check_for_buffer(const midge_model *model, midge_error *error);

#endif
