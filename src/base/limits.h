// The limits that hold for every model. SECURITY.md explains them.

#ifndef MIDGE_BASE_LIMITS_H
#define MIDGE_BASE_LIMITS_H

#include <stdint.h>

// It keeps all arithmetic on a shape inside 32 bits. Scratch and state have it too.
#define MIDGE_MAX_TENSOR_BYTES (INT32_MAX - 1)

enum {
    MIDGE_MAX_SUBGRAPHS = 1 << 16,
    MIDGE_MAX_TENSORS = 1 << 20, // In one subgraph, as are the nodes.
    MIDGE_MAX_NODES = 1 << 20,
    MIDGE_MAX_CALL_DEPTH = 16,
    // The tensors and nodes of called subgraphs, counted once for each call. Calls multiply:
    // sixteen subgraphs that each call the next ten times would never be planned.
    MIDGE_MAX_CALLEE_SIZE = 1 << 20,
    MIDGE_MAX_THREADS = 256,
};

#endif
