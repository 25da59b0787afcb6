// While a node is lowered, a tensor can be replaced by a converted copy of its elements.

#ifndef MIDGE_GRAPH_STAND_IN_H
#define MIDGE_GRAPH_STAND_IN_H

#include "graph/node.h"

// A second record for a tensor, which says where the copy is.
typedef struct midge_stand_in {
    midge_tensor_record record;
    int32_t index;
} midge_stand_in;

// `copy` is scratch memory of the node.
static inline void midge_make_stand_in(const midge_node *node, int32_t index, midge_operand copy,
                                       midge_stand_in *stand_in) {
    *stand_in = (midge_stand_in){node->graph->tensors[index], index};
    stand_in->record.place = copy;
    stand_in->record.last_reader = node->index;
    stand_in->record.origin = MIDGE_ORIGIN_RUNTIME;
}

// Swaps the two records. Swap several back in reverse order, since a node may list a tensor twice.
static inline void midge_swap_stand_in(midge_graph *graph, midge_stand_in *stand_in) {
    const midge_tensor_record other = graph->tensors[stand_in->index];
    graph->tensors[stand_in->index] = stand_in->record;
    stand_in->record = other;
}

#endif
