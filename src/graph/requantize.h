// Many operators only move or choose elements: RESHAPE, GATHER, MAXIMUM and so on. A file may still
// give such a node's input another scale or zero point than its output. The elements are then
// converted before or after the node's own steps, so that they keep their real values. These are
// the checks, and ops/requantize.c converts.

#ifndef MIDGE_GRAPH_REQUANTIZE_H
#define MIDGE_GRAPH_REQUANTIZE_H

#include "graph/node.h"

// Whether every element has the same real value in both tensors, to within half a step. That holds
// too if either is not quantised.
bool midge_quantized_alike(const midge_tensor *a, const midge_tensor *b);

// Notes that the node requantises, unless these two of its tensors are alike. Refuses a pair that
// cannot be converted.
midge_status midge_compare_quantization(midge_node *node, const midge_tensor *input,
                                        const midge_tensor *output);

// Does that for the `copied_inputs` of a prepared node, and for its arithmetic on wide integers.
midge_status midge_check_copied_inputs(midge_node *node);

static inline bool midge_node_requantizes(const midge_node *node) {
    return node->graph->nodes[node->index].requantizes;
}

static inline bool midge_copies_input(const midge_node *node, uint32_t position) {
    return node->def->copied_inputs >> MIDGE_MIN(position, 7) & 1;
}

// How many outputs get those elements. Only splits copy to more than their first.
static inline uint32_t midge_copy_count(const midge_node *node) {
    return node->def->arity.outputs == MIDGE_ANY_COUNT ? node->file.outputs.count : 1;
}

#endif
