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
    midge_store *store;
    atomic_size_t holders; // The caller and each interpreter.
};

#endif
