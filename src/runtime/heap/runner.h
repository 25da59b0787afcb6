// Running a graph on the heap. A graph whose shapes depend on its data is planned and run one range
// of nodes at a time.

#ifndef MIDGE_RUNTIME_HEAP_RUNNER_H
#define MIDGE_RUNTIME_HEAP_RUNNER_H

#include "graph/callee.h"
#include "plan/plan.h"

// Runs programs, and the subgraphs that their nodes evaluate.
typedef struct midge_runner {
    midge_evaluator evaluator;
    midge_context context; // Its regions and kernels are unset: each graph has its own.
} midge_runner;

midge_runner midge_runner_start(const atomic_bool *cancelled);

midge_status midge_allocate_activations(midge_graph *graph, const midge_plan *plan);

// Runs a planned range, and then plans and runs each one after it.
midge_status midge_run_ranges(midge_graph *graph, midge_plan plan, const midge_runner *runner);

// Copies an array to temporary memory, or only allocates it if `items` is NULL. Returns NULL if out
// of memory.
void *midge_duplicate(midge_memory *memory, const void *items, size_t count, size_t item_size);

#endif
