// A program is a graph and its plan, on the heap. The graph is kept because, if a node awaits data,
// each run has to plan the nodes from there on.

#ifndef MIDGE_RUNTIME_HEAP_PROGRAM_H
#define MIDGE_RUNTIME_HEAP_PROGRAM_H

#include "rewrite/rewrite.h"
#include "runtime/heap/runner.h"
#include "runtime/heap/thread_choice.h"

// Everything that depends on the inputs' shapes. A resize makes a new one.
typedef struct midge_program {
    midge_memory memory;
    midge_memory rewritten_model; // Empty if the graph is that of the file itself.
    midge_rewrite_obstacle rewrite_obstacle;
    midge_entry entry;
    const midge_shape *input_shapes; // NULL for the file's.
    struct midge_bindings *bindings; // settings->bindings, as of planning or resuming. May be NULL.
    midge_graph graph;
    midge_plan first_range;
    bool owns_strings;              // Its string inputs have memory to free.
    size_t used_before_activations; // The level of the lasting memory.
    struct midge_program *older;    // The next in a midge_program_cache.
    midge_thread_choice thread_choice;

    // If more ranges follow the first: a snapshot from just after the first was planned. Each run
    // starts by restoring it.
    midge_graph graph_after_first;
    midge_tensor_record *tensors_after_first;
    size_t used_after_first[2];
} midge_program;

// Uses the heap of the settings' state. Sets `program` even on failure, for the caller to free.
midge_status midge_program_create(const midge_settings *settings, const midge_entry *entry,
                                  size_t file_bytes, const midge_shape *input_shapes,
                                  midge_program **program, midge_error *error);

void midge_program_free(midge_program *program); // Accepts NULL.

// Frees the activations and the inputs of a program that does not await data.
void midge_program_suspend(midge_program *program);

// Allocates them again. The inputs are then zero, as in a new program.
midge_status midge_program_resume(midge_program *program, midge_error *error);

static inline bool midge_program_awaits_data(const midge_program *program) {
    return program->tensors_after_first != NULL;
}

// Sets the base address of one of the first range's regions.
void midge_program_set_region(midge_program *program, uint32_t region, void *base);

midge_status midge_program_run(midge_program *program, const midge_runner *runner);

#endif
