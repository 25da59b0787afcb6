// The nodes of the subgraph that a session runs, as the command's tables show them.

#ifndef MIDGE_CLI_PROFILE_LAYERS_H
#define MIDGE_CLI_PROFILE_LAYERS_H

#include "session.h"

typedef struct layer {
    uint32_t node;
    int32_t code;
    const char *name; // Of the operator.
    const char *backend;
    bool is_folded;
    bool is_reference;  // It runs as plain reference code, though another back end may have claimed
                        // it.
    midge_tensor input; // The node's first input and output. The type is MIDGE_TYPE_NONE if absent.
    midge_tensor output;
    uint64_t macs;     // Multiply-accumulates, as the operator is defined. 0 if it has no weights.
    double operations; // A rough cost: its MACs, or if it has none the elements that it handles.
} layer;

static inline uint32_t layer_count(const cli_session *session) {
    return session->entry.subgraph.nodes.count;
}

// Call it after an invoke, since shapes may depend on data.
layer layer_at(const cli_session *session, uint32_t node);

#endif
