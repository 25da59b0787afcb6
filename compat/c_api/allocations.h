// Implements TensorFlow Lite's custom allocations with Midge's bound buffers.

#ifndef MIDGE_COMPAT_C_API_ALLOCATIONS_H
#define MIDGE_COMPAT_C_API_ALLOCATIONS_H

#include "c_api/runner.h"

// Gives an input or an output a custom allocation. Fails if `runner` is NULL.
TfLiteStatus tflite_set_allocation(tflite_runner *runner, int index,
                                   const TfLiteCustomAllocation *allocation, int64_t flags);

// Lists the custom allocations that can be bound, and returns how many there are. `buffers` needs
// room for all inputs and outputs. Unaligned memory, and one address shared by several inputs,
// cannot be bound. TensorFlow Lite accepts both, so the runner copies them instead.
size_t tflite_list_bound_buffers(const tflite_runner *runner, midge_bound_buffer *buffers);

// Calls midge_bind for each custom allocation that the runner was planned with.
midge_status tflite_bind_allocations(const tflite_runner *runner, midge_error *error);

#endif
