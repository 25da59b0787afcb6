// What all files of the `cpu` back end share. The back end itself is in backend.c.

#ifndef MIDGE_BACKENDS_CPU_CPU_H
#define MIDGE_BACKENDS_CPU_CPU_H

#include "kernels/kernels.h"
#include "plan/backend.h"

enum { MIDGE_MAX_GROUP_NODES = 12 };

// A *group* of nodes that are lowered together. It is a single node, some element-wise nodes
// (*maps*), a layer with the maps after it and perhaps a PAD before it, or the nodes of quantised
// attention. All its steps run at the last node's place in the graph's order, so request operands
// through the last node.
typedef struct midge_node_group {
    midge_node nodes[MIDGE_MAX_GROUP_NODES];
    uint32_t count;
    struct midge_quantized_inputs *quantized_inputs; // The partition's. See quantized_input.h.
} midge_node_group;

static inline midge_node *midge_last_node(midge_node_group *fused) {
    return &fused->nodes[fused->count - 1];
}

// Whether one of the group's nodes writes the tensor with this number.
static inline bool midge_group_writes(const midge_node_group *fused, int32_t tensor) {
    for (uint32_t i = 0; i < fused->count; i++) {
        if (midge_vector_int32(fused->nodes[i].file.outputs, 0) == tensor)
            return true;
    }
    return false;
}

// The position of the node that decides how the group is lowered: the first, or the one after a
// PAD.
static inline uint32_t midge_head_position(const midge_node_group *fused) {
    return fused->count > 1 && fused->nodes[0].def->code == TFL_OP_PAD;
}

// The kernels that the node's steps will run on.
static inline const midge_kernels *midge_cpu_kernels(const midge_node *node) {
    return midge_best_kernels(node->graph->settings->cpu_features);
}

// Scratch memory for each thread.
static inline midge_operand midge_worker_scratch(midge_node *node, uint64_t bytes,
                                                 bool is_parallel) {
    return midge_scratch(node, bytes * (is_parallel ? node->graph->settings->threads : 1));
}

#endif
