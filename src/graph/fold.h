// Constant folding: a node whose inputs are all constant runs its reference steps at once.

#ifndef MIDGE_GRAPH_FOLD_H
#define MIDGE_GRAPH_FOLD_H

#include "graph/node.h"

// Folds a node that has just been prepared, if it can. The results go to temporary memory. Expanded
// weights would double a model's size there, so a node that expands weights is deferred: it runs
// only when something needs its result.
midge_status midge_fold_if_constant(midge_node *node);

// For each tensor, the folded node that writes it or MIDGE_NO_PRODUCER. Only a graph on the heap
// has this array, which follows the records of its tensors.
static inline uint32_t *midge_folded_writers(const midge_graph *graph) {
    return (uint32_t *)(graph->tensors + graph->file.tensors.count);
}

static inline bool midge_has_folded_writers(const midge_graph *graph) {
    return MIDGE_HOSTED && graph->memory->heap;
}

// Makes a tensor a constant in temporary memory, for the caller to fill.
midge_status midge_allocate_constant(midge_graph *graph, int32_t index, size_t bytes,
                                     bool is_per_plan, void **data);

// Whether any input of the node is a constant that holds only for this plan.
bool midge_node_has_per_plan_input(const midge_node *node);

// Writes the values of a constant tensor, computing them if they were deferred.
midge_status midge_copy_constant(midge_graph *graph, int32_t index, void *destination);

// midge_release_scratch frees the temporary memory and the regions that were added since
// midge_mark_scratch. Put the two calls around short-lived work.
typedef struct midge_scratch_mark {
    size_t temporary_bytes;
    uint32_t region_count;
} midge_scratch_mark;

midge_scratch_mark midge_mark_scratch(const midge_graph *graph);
void midge_release_scratch(midge_graph *graph, midge_scratch_mark mark);

#endif
