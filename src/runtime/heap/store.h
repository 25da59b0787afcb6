// The store holds one copy of each packed or folded constant, for all the signatures and
// interpreters of a model. An entry never changes, and stays until the store is freed. It counts
// against the budget of the interpreter that first needs it. store_key.h says which constants count
// as the same.

#ifndef MIDGE_RUNTIME_HEAP_STORE_H
#define MIDGE_RUNTIME_HEAP_STORE_H

#include "graph/emit.h"
#include "runtime/heap/source.h"

// `files` are those of the model, and must outlive the store. NULL if out of memory.
midge_store *midge_store_create(const midge_source *files);
void midge_store_free(midge_store *handle); // Accepts NULL.

size_t midge_store_bytes(midge_store *handle);

#endif
