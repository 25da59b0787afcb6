// What emit.c, derive.c and buffers.c share. Together they implement emit.h.

#ifndef MIDGE_GRAPH_EMIT_PRIVATE_H
#define MIDGE_GRAPH_EMIT_PRIVATE_H

#include "graph/emit.h"

#define MIDGE_NO_OPERAND ((midge_operand){MIDGE_REGION_NONE, 0})

// Keeps the node's first failure for the next midge_emit, and returns MIDGE_NO_OPERAND.
midge_operand midge_note_failure(midge_node *node, midge_status status);

// Tells the settings' recorder, if there is one, of memory that the plan reads.
void midge_record_memory(const midge_node *node, const midge_tensor *tensor, const void *address,
                         size_t bytes);

// The operand for a constant tensor that a step cannot read where it lies in the file.
midge_operand midge_copied_constant(midge_node *node, const midge_tensor *tensor);

#endif
