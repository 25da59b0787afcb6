// Custom allocations as Midge's bound buffers.

#ifndef MIDGE_COMPAT_C_API_ALLOCATIONS_H
#define MIDGE_COMPAT_C_API_ALLOCATIONS_H

#include "c_api/runner.h"

// Lists the custom allocations that can be bound, and returns how many there are. `buffers` has
// room for all inputs and outputs. TensorFlow Lite also accepts unaligned memory, and one address
// for several inputs. Those are left out, for the runner to copy.
size_t tflite_list_bound_buffers(const tflite_runner *runner, midge_bound_buffer *buffers);

// Gives the custom allocations to the buffers that the runner's plan has declared.
midge_status tflite_bind_allocations(const tflite_runner *runner, midge_error *error);

#endif
