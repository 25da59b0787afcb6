// Inputs and outputs in the caller's own memory. docs/c-guide.md has examples.
//
// First declare the buffers in midge_options.bound_buffers. Then give each its memory with
// midge_bind, as often as you like. This needs an interpreter on the heap.

#ifndef MIDGE_BINDING_H
#define MIDGE_BINDING_H

#include "midge/midge.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MIDGE_NO_POSITION (-1)

// Declares that the caller supplies the memory of an input, of an output, or of both. Strings
// cannot be bound.
//
// With only an input, Midge never writes to the buffer. With only an output, Midge may use the
// buffer at any time during an invoke. With both, the buffer holds the input before an invoke and
// the output after it.
//
// An invoke that fails or is cancelled leaves unspecified values in an output's buffer. There is
// one exception: if Midge makes the output from the same buffer's input by DYNAMIC_UPDATE_SLICE and
// RESHAPE alone, then all elements outside the updated slices keep their values.
struct midge_bound_buffer {
    int32_t input;  // A position as for midge_input, or MIDGE_NO_POSITION.
    int32_t output; // A position as for midge_output, or MIDGE_NO_POSITION.
};

typedef enum midge_memory_kind {
    MIDGE_HOST_MEMORY = 0, // Ordinary memory, which the processor reads and writes.
} midge_memory_kind;

#define MIDGE_BINDING_ALIGNMENT 8

// Later releases add fields at the end.
typedef struct midge_binding {
    size_t size; // sizeof(midge_binding).
    midge_memory_kind kind;
    void *data;   // A multiple of MIDGE_BINDING_ALIGNMENT. A multiple of 64 is fastest.
    size_t bytes; // At least the size of each tensor that is bound to this buffer.
} midge_binding;

// Gives memory to entry `buffer` of `bound_buffers`, or takes it away if `binding` is NULL. This
// does not plan, allocate or touch the memory. A binding survives resizes and resets. On failure
// the earlier binding stays.
//
// An invoke fails with MIDGE_ERROR_ARGUMENT if a buffer has no memory, has become too small, or
// overlaps another buffer or an unbound tensor of this interpreter.
MIDGE_API midge_status midge_bind(midge_interpreter *interpreter, size_t buffer,
                                  const midge_binding *binding, midge_error *error);

// Plans again with these bound buffers in place of the earlier ones. None of them has memory yet.
// If `input_shapes` is given, this also resizes. If it is NULL, the shapes stay, and inputs that
// are unbound both before and after keep their values. All tensors move. On failure nothing
// changes.
MIDGE_API midge_status midge_interpreter_replan(midge_interpreter *interpreter,
                                                const midge_shape *input_shapes,
                                                const midge_bound_buffer *bound_buffers,
                                                size_t bound_buffer_count, midge_error *error);

// An input or output as the file declares it, for choosing positions before there is an
// interpreter. It has no data. `signature` is a key, or NULL for the first subgraph. The type is
// MIDGE_TYPE_NONE past the last position, and if there is no such signature.
MIDGE_API midge_tensor midge_model_input(const midge_model *model, const char *signature,
                                         size_t position);
MIDGE_API midge_tensor midge_model_output(const midge_model *model, const char *signature,
                                          size_t position);

#ifdef __cplusplus
}
#endif

#endif
