// The metadata OfflineMemoryAllocation, in which a tool such as Vela gives tensors their offsets
// among the activations.

#ifndef MIDGE_GRAPH_OFFLINE_H
#define MIDGE_GRAPH_OFFLINE_H

#include "graph/graph.h"

// Finds the graph's part of the file's plan. If the file has none, `*plan` is left alone.
midge_status midge_find_offline_plan(const midge_graph *graph, const uint8_t **plan);

// A tensor's offset as the plan gives it, which is -1 for none.
static inline int32_t midge_planned_offset(const midge_graph *graph, const uint8_t *plan,
                                           int32_t tensor) {
    return midge_vector_int32((midge_vector){plan, graph->file.tensors.count}, (uint32_t)tensor);
}

// Checks the file's plan, if there is one, and makes a newly started graph follow it. The layout
// checks later that live tensors do not overlap.
midge_status midge_follow_offline_plan(midge_graph *graph);

// The planned offset of an input or a computed tensor, or -1 if the layout is to choose one.
int32_t midge_offline_offset(const midge_graph *graph, const midge_tensor *tensor);

#endif
