// What the command and the Python package need beyond the public API. They are built with the
// library, so nothing here is promised to anyone else.

#ifndef MIDGE_RUNTIME_INSPECT_H
#define MIDGE_RUNTIME_INSPECT_H

#include "format/tflite.h"

// For the accessors of format/tflite.h.
midge_file midge_model_file(const midge_model *model);
size_t midge_model_size(const midge_model *model);

// What an interpreter runs if its options have this `signature`.
midge_status midge_model_entry(const midge_model *model, const char *signature, midge_entry *entry,
                               midge_error *error);

// The rest take an interpreter on the heap.

typedef struct midge_memory_use {
    size_t activations; // Of the first range of nodes, if shapes depend on data.
    size_t derived;     // Packed weights and other constants, which the model's interpreters share.
    size_t bookkeeping; // The graph and the plan.
} midge_memory_use;

midge_memory_use midge_interpreter_memory(const midge_interpreter *interpreter);

// The back end that has a node: "folded" if it was computed in advance, and NULL if it has not been
// planned because it awaits data.
const char *midge_node_backend(const midge_interpreter *interpreter, uint32_t node);

#endif
