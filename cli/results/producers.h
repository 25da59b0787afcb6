// Which node computed the values in each tensor. That is a clue to what an output means.

#ifndef MIDGE_CLI_RESULTS_PRODUCERS_H
#define MIDGE_CLI_RESULTS_PRODUCERS_H

#include "format/tflite.h"

typedef struct producer {
    bool is_known; // False for an input or a constant.
    midge_opcode opcode;
    uint32_t node;
    uint32_t position; // Among the node's outputs.
} producer;

// Returns each tensor's producer, looking through nodes that only change a type, a shape or a size.
// The caller frees the array.
producer *producers_trace(const midge_subgraph *subgraph);

static inline bool producer_is(const producer *source, int32_t builtin) {
    return source->is_known && source->opcode.builtin == builtin;
}

#endif
