// Running a program on the caller's bound buffers. If a program has none, these functions do
// nothing.

#ifndef MIDGE_RUNTIME_HEAP_BINDING_H
#define MIDGE_RUNTIME_HEAP_BINDING_H

#include "graph/bindings.h"
#include "runtime/heap/program.h"

// Points the regions of a new program at the memory that is bound already.
void midge_attach_bindings(midge_program *program);

// Before a run: checks the buffers, and copies in the bound inputs that live in the arena.
midge_status midge_read_bound_inputs(const midge_program *program, midge_error *error);

// After a run: copies out the bound outputs that do not live in their buffers.
midge_status midge_write_bound_outputs(const midge_program *program, midge_error *error);

// Whether a tensor lives in a buffer that an input shares with an output.
bool midge_is_in_shared_buffer(const midge_program *program, int32_t tensor);

// Sets a bound tensor's data to the caller's memory, or to NULL if no memory of a sufficient size
// is bound. `port` numbers the inputs and then the outputs. It is -1 for a tensor from
// midge_tensor_at.
void midge_show_binding(const midge_program *program, ptrdiff_t port, midge_tensor *tensor);

#endif
