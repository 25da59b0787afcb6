// The TfLiteNodes of a context, which are made from the file when they are first asked for.

#ifndef MIDGE_COMPAT_HOST_NODES_H
#define MIDGE_COMPAT_HOST_NODES_H

#include "host/context.h"

// The position of a node of the file among the context's, or node_count if it is not one of them.
uint32_t tflite_node_position(const tflite_context *context, uint32_t index);

// NULL on failure.
tflite_node *tflite_context_node(tflite_context *context, uint32_t index);

// Adds a node that is not the file's, with no tensors yet. NULL on failure.
tflite_node *tflite_context_add_node(tflite_context *context, int *index);

void tflite_context_free_nodes(tflite_context *context);

#endif
