// What the command and the Python package need beyond the public API. They are built with the
// library, so this interface may change in any release.

#ifndef MIDGE_RUNTIME_HEAP_INSPECT_H
#define MIDGE_RUNTIME_HEAP_INSPECT_H

#include "format/tflite.h"

// For the accessors of format/tflite.h.
midge_file midge_model_file(const midge_model *model);

// The model's own file, without any external weights.
const uint8_t *midge_model_bytes(const midge_model *model);
size_t midge_model_size(const midge_model *model);

bool midge_model_has_weights_files(const midge_model *model);

// Whether an address lies in the model's file, or in a file of its weights.
bool midge_model_holds(const midge_model *model, const void *address);

// Fails if a file of the model has changed. Call it before and after reading the data of a
// constant.
midge_status midge_model_check(const midge_model *model, midge_error *error);

// What an interpreter runs if its options have this `signature`.
midge_status midge_model_entry(const midge_model *model, const char *signature, midge_entry *entry,
                               midge_error *error);

// Memory for one or more tensors, or for scratch. It is live from node `first` to node `last`.
typedef struct midge_arena_buffer {
    uint32_t offset;
    uint32_t bytes;
    uint32_t first;
    uint32_t last;
    int32_t tensor; // The first tensor that starts at its offset, or -1.
} midge_arena_buffer;

// Where a plan keeps its activations.
typedef struct midge_arena {
    midge_arena_buffer *buffers; // Free them with midge_arena_free.
    uint32_t count;
    uint32_t bytes;
    uint32_t nodes; // How many nodes the arena covers: not all, if shapes depend on data.
} midge_arena;

// The arena of firmware that is compiled with these options.
midge_status midge_firmware_arena(const midge_model *model, const midge_options *options,
                                  midge_arena *arena, midge_error *error);

void midge_arena_free(midge_arena *arena); // Accepts a zeroed arena.

// The functions below need an interpreter on the heap.

typedef struct midge_memory_use {
    size_t activations; // Of the first range of nodes, if shapes depend on data.
    size_t derived;     // Packed weights and other constants, which the model's interpreters share.
    size_t bookkeeping; // The graph and the plan.
} midge_memory_use;

midge_memory_use midge_interpreter_memory(const midge_interpreter *interpreter);

midge_status midge_interpreter_arena(const midge_interpreter *interpreter, midge_arena *arena,
                                     midge_error *error);

// Whether any subgraph of the interpreter's model keeps something from one run to the next.
bool midge_model_has_state(const midge_interpreter *interpreter);

// Whether a run may move the outputs or change their shapes, because the shapes depend on data.
bool midge_run_moves_tensors(const midge_interpreter *interpreter);

// Gives a tensor's shape in the plan. If that is the shape that the file declares, this returns
// false and leaves `shape` alone.
bool midge_planned_shape(const midge_interpreter *interpreter, uint32_t tensor, midge_shape *shape);

// The name of the back end that runs a node. It is "folded" if the node was computed in advance,
// and NULL if the node is not planned yet because it awaits data.
const char *midge_node_backend(const midge_interpreter *interpreter, uint32_t node);

// Whether a node's work is done by plain reference steps, whichever back end has claimed it. It is
// false for the caller's own custom operators, and for a node such as WHILE that calls a subgraph.
bool midge_node_is_reference(const midge_interpreter *interpreter, uint32_t node);

#endif
