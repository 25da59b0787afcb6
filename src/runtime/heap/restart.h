// Resetting part of the state of an interpreter on the heap, as TensorFlow Lite does. Resource
// variables and hash tables stay as they are.

#ifndef MIDGE_RUNTIME_HEAP_RESTART_H
#define MIDGE_RUNTIME_HEAP_RESTART_H

#include "midge/midge.h"

// Resets the variable tensors, such as an LSTM's state, in all the signatures that share its state.
void midge_reset_variable_tensors(midge_interpreter *interpreter);

// Resets the variable tensors and what nodes keep for themselves, such as the place in a random
// sequence, in its own subgraph and those that it calls. TensorFlow Lite does this after a resize.
midge_status midge_restart_sequences(midge_interpreter *interpreter, midge_error *error);

#endif
