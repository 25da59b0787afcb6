// One copy of each packed or folded constant, for all the interpreters of a model. Entries are
// filled under a lock, and never change or go until the store does. Each counts against the budget
// of the interpreter that first wants it.

#ifndef MIDGE_RUNTIME_HEAP_STORE_H
#define MIDGE_RUNTIME_HEAP_STORE_H

#include "graph/emit.h"
#include "os/os.h"

midge_store *midge_store_create(void);      // NULL if out of memory.
void midge_store_free(midge_store *handle); // Accepts NULL.

// Lets the store evict the pages of the file that its constants are made from.
void midge_store_set_source(midge_store *handle, midge_mapping file);

size_t midge_store_bytes(midge_store *handle);

#endif
