// The rewrite stage: from a model to a faster model that gives the same results.
//
// The graph is first prepared as the file has it, so that its faults are reported in the file's own
// terms and every tensor has its shape. Passes then edit a copy, the IR. If they change anything,
// the IR is written as a new model, and the graph starts again on that. If there are plug-ins,
// a second round does the same with the pass that orders nodes.

#ifndef MIDGE_REWRITE_REWRITE_H
#define MIDGE_REWRITE_REWRITE_H

#include "graph/graph.h"

// Why the result of the passes was thrown away, if it was. The model then runs without them.
typedef enum midge_rewrite_obstacle {
    MIDGE_NO_OBSTACLE,
    MIDGE_OBSTACLE_SIZE,          // The rewritten model would be past a limit.
    MIDGE_OBSTACLE_NEWER_OPTIONS, // A node has options that Midge cannot copy.
    MIDGE_OBSTACLE_OPERATOR, // The table lacks a new node's operator, or the caller replaces it.
    MIDGE_OBSTACLE_REJECTED, // The rewritten model fails a check, so a pass has a bug.
} midge_rewrite_obstacle;

typedef struct midge_rewrite_request {
    const midge_entry *entry;
    const midge_shape *input_shapes;  // May be NULL.
    size_t file_bytes;                // The model's size, which bounds that of the rewritten one.
    midge_memory *memory;             // Holds the rewritten model. It must outlive the graph.
    midge_rewrite_obstacle *obstacle; // Set if there is one.
} midge_rewrite_request;

// Starts and prepares a graph on the heap, as midge_start_entry and midge_graph_prepare do, but on
// the rewritten model if there is one.
midge_status midge_prepare_rewritten(midge_graph *graph, const midge_rewrite_request *request);

#endif
