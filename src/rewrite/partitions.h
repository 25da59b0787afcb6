// Finding an order of nodes in which plug-ins get few partitions.
//
// Say that a plug-in takes the nodes in capitals, and that b and C both read only A. Then A b C is
// two partitions, and A C b is one.

#ifndef MIDGE_REWRITE_PARTITIONS_H
#define MIDGE_REWRITE_PARTITIONS_H

#include "base/memory.h"
#include "format/tflite.h"

// Plug-ins are the owners from 1 up. A folded node has none: it never runs, so it splits nothing.
enum { MIDGE_OWNER_MIDGE = 0, MIDGE_NO_OWNER = UINT8_MAX };

typedef struct midge_owned_node {
    midge_vector inputs; // Numbers of tensors.
    midge_vector outputs;
    uint8_t owner;
    bool has_effects; // All such nodes keep their order.
} midge_owned_node;

// Takes nodes of `subgraph` in an order in which they can run. Returns their positions in the order
// in which they should run, which is the given one unless another has fewer partitions. Within a
// partition, nodes keep their order. The result is in temporary memory, or NULL if there is none.
const uint32_t *midge_order_for_partitions(const midge_subgraph *subgraph,
                                           const midge_owned_node *nodes, uint32_t count,
                                           midge_memory *memory);

#endif
