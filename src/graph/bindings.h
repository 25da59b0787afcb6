// The inputs and outputs whose memory the caller supplies. See <midge/binding.h>.
//
// Bound buffer number b is region MIDGE_FIXED_REGIONS + b of the outermost graph. A bound tensor
// that cannot live in that region lives in the arena, and each run copies it.

#ifndef MIDGE_GRAPH_BINDINGS_H
#define MIDGE_GRAPH_BINDINGS_H

#include "graph/graph.h"

typedef struct midge_bound {
    int32_t input; // A tensor's number, or -1.
    int32_t output;
    void *data; // NULL until the caller binds it.
    size_t bytes;
} midge_bound;

typedef struct midge_bindings {
    midge_memory memory; // Holds this struct and its arrays.
    midge_bound *buffers;
    uint32_t count;
    midge_bound **by_port; // For each input and then each output. NULL if it is not bound.
    // The buffer of each tensor, or NULL. A tensor that is bound both as an input and as an output
    // has the input's buffer here.
    midge_bound **by_tensor;
    uint32_t *order; // Room to sort the buffers by address.
    bool is_checked; // No binding and no plan has changed since the last check passed.
} midge_bindings;

// NULL if nothing is bound. Only the outermost graph of a hosted build can have bindings.
static inline const midge_bindings *midge_bindings_of(const midge_graph *graph) {
#if MIDGE_HOSTED
    return graph->caller ? NULL : graph->settings->bindings;
#else
    (void)graph;
    return NULL;
#endif
}

// The buffer of an input of the subgraph, or NULL. Accepts NULL for `bindings`.
static inline const midge_bound *midge_bound_input(const midge_bindings *bindings, int32_t tensor) {
    const midge_bound *bound = bindings ? bindings->by_tensor[tensor] : NULL;
    return bound && bound->input == tensor ? bound : NULL;
}

static inline bool midge_is_shared(const midge_bound *bound) {
    return bound->input >= 0 && bound->output >= 0;
}

#endif
