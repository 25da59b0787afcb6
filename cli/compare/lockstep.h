// Measures each layer's own error, by giving it the same inputs in two sessions.
//
// The *precise* side runs first, and the *coarse* side's results are replaced by its values, layer
// by layer. So an error in one layer does not reach the next. Where the coarse side must round or
// clip those values to store them, the precise side then runs again on what was stored. So a bad
// range counts against the layer that writes the tensor, and not against those that read it.

#ifndef MIDGE_CLI_COMPARE_LOCKSTEP_H
#define MIDGE_CLI_COMPARE_LOCKSTEP_H

#include "compare/difference.h"
#include "session.h"

// One result of a layer, as each side has it. The measures add up over runs.
typedef struct tensor_pair {
    uint32_t nodes[2];
    int32_t tensors[2];
    difference own;
    difference accumulated; // When nothing is replaced.
    size_t clipped;         // Values of the precise side that are outside the coarse side's range.
} tensor_pair;

// Runs both sides on the inputs that they have. They must keep all their tensors. `precise` is 0
// or 1. The pairs of one node must be next to each other.
cli_status lockstep_measure(const cli_session sides[2], size_t precise, tensor_pair *pairs,
                            size_t count);

#endif
