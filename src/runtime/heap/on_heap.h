// An interpreter on the heap.

#ifndef MIDGE_RUNTIME_HEAP_ON_HEAP_H
#define MIDGE_RUNTIME_HEAP_ON_HEAP_H

#include "runtime/core/interpreter.h"
#include "runtime/heap/budget.h"
#include "runtime/heap/program_cache.h"

// A state, and the interpreters that share it. It is freed with the last of them.
typedef struct midge_state_group {
    midge_budget budget;
    midge_memory memory;
    midge_state state;
    struct midge_heap_interpreter *first;
} midge_state_group;

typedef struct midge_heap_interpreter {
    midge_interpreter base;
    midge_model *model;
    midge_settings settings;
    midge_memory memory; // For the settings.
    midge_runner runner;
    midge_program *program;
    midge_program *next_program; // While a resize is under way.
    // Runs instead of `program` once a plug-in has failed during a run, or the thread count has
    // changed. `program` is kept, so that the tensors that the caller sees do not move.
    midge_program *fallback;
    midge_program_cache earlier_programs;
    midge_state_group *state_group;
    struct midge_heap_interpreter *next_in_group;
} midge_heap_interpreter;

// Sets `next_program`, even on failure. `input_shapes` may be NULL.
midge_status midge_plan_next_program(midge_heap_interpreter *self, const midge_shape *input_shapes,
                                     midge_error *error);

#endif
