// The limits that hold for every model. SECURITY.md explains them.

#ifndef MIDGE_BASE_LIMITS_H
#define MIDGE_BASE_LIMITS_H

#include <stdint.h>

// This limit keeps all arithmetic on a shape within 32 bits. It also applies to a node's scratch
// and state.
#define MIDGE_MAX_TENSOR_BYTES (INT32_MAX - 1)

enum {
    MIDGE_MAX_SUBGRAPHS = 1 << 16,
    MIDGE_MAX_TENSORS = 1 << 20, // Tensors and nodes are counted in each subgraph.
    MIDGE_MAX_NODES = 1 << 20,
    MIDGE_MAX_CALL_DEPTH = 16,
    // The most tensors and nodes in called subgraphs, counted once for each call. Calls multiply:
    // without this limit, planning 16 subgraphs that each call the next 10 times would never end.
    MIDGE_MAX_CALLEE_SIZE = 1 << 20,
    MIDGE_MAX_THREADS = 256,
};

#endif
