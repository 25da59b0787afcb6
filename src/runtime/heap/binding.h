// Running a program on the caller's buffers. Each function does nothing for a program without any.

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

// Gives a bound tensor the caller's memory as its data, or NULL if it has none that fits. `port`
// numbers the inputs and then the outputs, and is -1 for a tensor that was asked for by its number.
void midge_show_binding(const midge_program *program, ptrdiff_t port, midge_tensor *tensor);

#endif
