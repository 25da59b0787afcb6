// Finding the nodes that round floats to integers as they run. There, a difference in a float's
// last bit can become a whole step.

#ifndef MIDGE_CLI_COMPARE_ROUNDING_H
#define MIDGE_CLI_COMPARE_ROUNDING_H

#include "format/tflite.h"

// Whether a tensor holds integers with one scale or many.
bool rounding_has_scales(const midge_subgraph *subgraph, int32_t tensor);

// Whether a node of this subgraph, or of one that it may call, rounds floats that the model has
// computed.
bool rounding_is_in_model(const midge_subgraph *entry);

// Returns whether a node may round floats that it computed itself, as a recurrent layer or a call
// to a subgraph can. A lockstep run cannot replace those values.
bool rounding_may_be_within(const midge_subgraph *subgraph, uint32_t node);

#endif
