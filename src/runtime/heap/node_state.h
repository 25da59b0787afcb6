// On the heap, a node's state can change size from one plan to the next. The node then has a cell
// for each size in use, and each cell counts the plans that use it. An unused cell is freed once
// another of the node's cells is in use, so the latest state survives even while no plan uses it.

#ifndef MIDGE_RUNTIME_HEAP_NODE_STATE_H
#define MIDGE_RUNTIME_HEAP_NODE_STATE_H

#include "graph/state.h"

// Implements midge_state.acquire_node_state. The plan counts as a user of the cell until the
// lasting memory of `plan` is rewound.
void *midge_acquire_node_state(midge_state *state, midge_cell_key key, size_t bytes,
                               midge_memory *plan);

#endif
