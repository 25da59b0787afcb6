// The ways in which the `cpu` back end can lower a node.

#ifndef MIDGE_BACKENDS_CPU_LOWERINGS_H
#define MIDGE_BACKENDS_CPU_LOWERINGS_H

#include "backends/cpu/cpu.h"

// How a node is fused with its neighbours.
typedef enum midge_fusing {
    MIDGE_STANDS_ALONE, // Its group has just the one node.
    MIDGE_HEADS_CHAIN,  // Element-wise nodes after it join its group. See midge_emit_head.
    MIDGE_JOINS_CHAIN,  // It is element-wise, so it can start a group or join one.
} midge_fusing;

typedef struct midge_lowering {
    bool (*takes)(const midge_node *node);
    midge_status (*lower)(midge_node_group *fused);
    midge_fusing fusing;
} midge_lowering;

// Finds the first lowering that takes the node, and notes it in the node's record. Returns false if
// there is none.
bool midge_choose_lowering(const midge_node *node);

// The lowering that midge_choose_lowering chose for the node.
const midge_lowering *midge_lowering_of(const midge_node *node);

#endif
