// Subgraphs that a node calls.
//
// If a callee's shapes are known before the run, it is prepared along with the calling node and
// lowered among that node's steps, once for each call. Otherwise the node waits for a run, and then
// plans and runs the callee through midge_evaluator.

#ifndef MIDGE_GRAPH_CALLEE_H
#define MIDGE_GRAPH_CALLEE_H

#include "graph/node.h"

// Checks the number of a subgraph, and that calling it is neither recursive nor nested too deeply.
midge_status midge_callee_find(midge_node *node, int32_t index, midge_subgraph *subgraph);

// Makes the graph for one call, in temporary memory. Bind its inputs and then prepare it.
midge_status midge_callee_start(midge_node *node, const midge_subgraph *subgraph,
                                midge_graph **callee);

// Gives an input of the callee the shape of `argument`, an input of the node. `stays` means that
// the argument does not change during the call. If it stays and is constant, the callee's input is
// a constant too.
midge_status midge_callee_bind(midge_node *node, midge_graph *callee, uint32_t position,
                               midge_tensor argument, bool stays);

// A graph for the callee, with only the members that it inherits from the calling node set.
midge_graph midge_callee_of(const midge_node *node, const midge_subgraph *subgraph);

// Whether a subgraph hands an input back at the same position, as a loop does with its weights.
static inline bool midge_passes_through(const midge_subgraph *subgraph, uint32_t position) {
    return position < subgraph->inputs.count && position < subgraph->outputs.count &&
           midge_vector_int32(subgraph->inputs, position) ==
               midge_vector_int32(subgraph->outputs, position);
}

// A subgraph's results. They own their data, except for inputs that were passed straight through.
typedef struct midge_values {
    midge_memory memory; // On the heap. The results are in its temporary stack.
    midge_tensor *tensors;
} midge_values;

static inline void midge_values_free(midge_values *values) {
    midge_memory_rewind(&values->memory, MIDGE_TEMPORARY, 0);
}

typedef struct midge_evaluator {
    // Plans and runs a subgraph during a run. The arguments have their data, and the subgraph's
    // types. The caller frees the results, even after a failure.
    midge_status (*evaluate)(struct midge_evaluator *self, midge_node *node,
                             const midge_subgraph *subgraph, const midge_tensor *arguments,
                             midge_values *results);
    midge_parallel *parallel; // The interpreter's threads, which also pack weights. May be NULL.
} midge_evaluator;

#endif
