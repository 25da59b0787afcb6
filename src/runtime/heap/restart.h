// Resetting part of the state of an interpreter on the heap, as TensorFlow Lite does. Resource
// variables and hash tables stay as they are.

#ifndef MIDGE_RUNTIME_HEAP_RESTART_H
#define MIDGE_RUNTIME_HEAP_RESTART_H

#include "midge/midge.h"

// Resets the variable tensors, such as an LSTM's state, in every signature that shares the
// interpreter's state.
void midge_reset_variable_tensors(midge_interpreter *interpreter);

// Resets the variable tensors and the nodes' own state, such as the position in a random sequence.
// This covers the interpreter's subgraph and those that it calls. TensorFlow Lite does the same
// after a resize.
midge_status midge_restart_sequences(midge_interpreter *interpreter, midge_error *error);

#endif
