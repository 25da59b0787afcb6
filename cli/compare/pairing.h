// Finding the layers, inputs and outputs of one model in another version of it, such as a quantised
// one. The caller frees each result.

#ifndef MIDGE_CLI_COMPARE_PAIRING_H
#define MIDGE_CLI_COMPARE_PAIRING_H

#include "session.h"

// Returns, for each node of `own`, the matching node of `other`, or -1. Both must have been
// invoked.
int32_t *pairing_of_layers(const cli_session *own, const cli_session *other);

// These return, for each input or output of `own`, the position of the one in `other` with the same
// name and rank, or else the same position. Both models must have the same number of them.
int32_t *pairing_of_inputs(const cli_session *own, const cli_session *other);
int32_t *pairing_of_outputs(const cli_session *own, const cli_session *other);

#endif
