// Finding the layers, inputs and outputs of one model in another version of it, such as a quantised
// one. The caller frees each result.

#ifndef MIDGE_CLI_COMPARE_PAIRING_H
#define MIDGE_CLI_COMPARE_PAIRING_H

#include "session.h"

// For each node of `own`, that of `other` which stands for it, or -1. Both have been invoked.
int32_t *pairing_of_layers(const cli_session *own, const cli_session *other);

// For each input or output of `own`, the position in `other` of the one with the same name and
// rank, or failing that the same position. Both have as many.
int32_t *pairing_of_inputs(const cli_session *own, const cli_session *other);
int32_t *pairing_of_outputs(const cli_session *own, const cli_session *other);

#endif
