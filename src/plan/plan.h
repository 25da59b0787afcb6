// Planning: from a graph's nodes to a list of steps with a place for every buffer.

#ifndef MIDGE_PLAN_PLAN_H
#define MIDGE_PLAN_PLAN_H

#include "graph/graph.h"

typedef struct midge_plan {
    const midge_step *steps; // In lasting memory, with no pointer into the graph.
    uint32_t activation_region;
    uint32_t activation_bytes;
    midge_list buffers; // A list of midge_buffer with their offsets, in temporary memory.
} midge_plan;

// Prepares and lowers the next range of nodes: all that are left, or those before one that awaits
// data. The first range also places the inputs, in MIDGE_REGION_ACTIVATIONS.
midge_status midge_plan_range(midge_graph *graph, midge_plan *plan);

// Like midge_plan_range, for a first range that has been prepared already.
midge_status midge_plan_first_range(midge_graph *graph, midge_plan *plan);

#endif
