// An interpreter on the heap. It keeps its graph, to plan nodes whose shapes depend on data.

#ifndef MIDGE_RUNTIME_ON_HEAP_H
#define MIDGE_RUNTIME_ON_HEAP_H

#include "plan/plan.h"
#include "runtime/interpreter.h"

// Everything that depends on the inputs' shapes. A resize makes a new one.
typedef struct midge_program {
    midge_memory memory;
    midge_graph graph;
    midge_plan first_range;

    // If more ranges follow: how things stood after the first, to go back to before each run.
    midge_graph graph_after_first;
    midge_tensor_record *tensors_after_first;
    size_t used_after_first[2];
} midge_program;

typedef struct midge_heap_interpreter {
    midge_interpreter base;
    midge_model *model;
    midge_settings settings;
    midge_parallel *pool;
    midge_program *program;
} midge_heap_interpreter;

#endif
