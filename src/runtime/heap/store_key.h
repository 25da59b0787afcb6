// The key of a derived constant in the store: a list of everything that goes into the constant.
//
// A key does not include a node's position, so equal nodes have equal keys in every subgraph and in
// every rewritten model. Weights are identified by their address in the model's files. Small
// things, such as scales and options, are written out in full. Keys are compared byte for byte.

#ifndef MIDGE_RUNTIME_HEAP_STORE_KEY_H
#define MIDGE_RUNTIME_HEAP_STORE_KEY_H

#include "graph/emit.h"
#include "runtime/heap/source.h"

typedef struct midge_store_key {
    const uint8_t *bytes; // In the graph's temporary memory.
    size_t size;
} midge_store_key;

// The key has no bytes if the constant holds for one plan only, and so must not be stored.
midge_status midge_make_store_key(const midge_source *files, const midge_node *node,
                                  midge_derived_from from, const midge_recipe *recipe,
                                  midge_store_key *key);

#endif
