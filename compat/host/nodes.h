// The TfLiteNodes of a context, which are made from the file when they are first asked for.

#ifndef MIDGE_COMPAT_HOST_NODES_H
#define MIDGE_COMPAT_HOST_NODES_H

#include "host/context.h"

// Returns the position of the file's node `index` in `node_numbers`, or node_count if it is absent.
uint32_t tflite_node_position(const tflite_context *context, uint32_t index);

// NULL on failure.
tflite_node *tflite_context_node(tflite_context *context, uint32_t index);

// Adds a node that is not in the file, such as a delegate kernel, with no tensors yet. Returns NULL
// on failure.
tflite_node *tflite_context_add_node(tflite_context *context, int *index);

// Gives a node its functions. It keeps the code, name and version of its `registration`.
void tflite_set_kernel(tflite_node *node, const tflite_kernel *kernel);

void tflite_context_free_nodes(tflite_context *context);

#endif
