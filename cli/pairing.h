// Finding the layers and outputs of one model in another version of it, such as a quantised one.

#ifndef MIDGE_CLI_PAIRING_H
#define MIDGE_CLI_PAIRING_H

#include "layers.h"

// For each node of the first session, that of the second which stands for it, or -1. Both have been
// invoked. The caller frees the result.
int32_t *pairing_of_layers(const cli_session *first, const cli_session *second);

// The position in `other` of the input or output that stands for one of `own`. It is the one with
// the same name and rank, or failing that the one at the same position.
typedef midge_tensor port_getter(const midge_interpreter *interpreter, size_t position);
size_t pairing_of_port(port_getter *get, const cli_session *own, size_t position,
                       const cli_session *other);

#endif
