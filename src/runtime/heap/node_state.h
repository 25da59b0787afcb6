// On the heap, a node's state can change size from one plan to the next. It then has a cell for
// each size that some plan uses. The last of them is kept even while no plan does.

#ifndef MIDGE_RUNTIME_HEAP_NODE_STATE_H
#define MIDGE_RUNTIME_HEAP_NODE_STATE_H

#include "graph/state.h"

// For midge_state's `lease`. The lease ends when the lasting memory of `plan` is rewound.
void *midge_acquire_node_state(midge_state *state, midge_cell_key key, size_t bytes,
                               midge_memory *plan);

#endif
