// Many operators only move or choose elements: RESHAPE, GATHER, MAXIMUM and so on. A file may still
// give such a node's input a different scale or zero point from its output. The elements are then
// requantised before or after the node's own steps, so that they keep their real values. This file
// has the checks, and ops/requantize.c does the conversion.

#ifndef MIDGE_GRAPH_REQUANTIZE_H
#define MIDGE_GRAPH_REQUANTIZE_H

#include "graph/node.h"

// Whether each stored value means the same real number in both tensors, to within half a
// quantisation step. Also true if either tensor is not quantised.
bool midge_quantized_alike(const midge_tensor *a, const midge_tensor *b);

// Marks the node as requantising, unless the input and the output are quantised alike. Fails for a
// pair that cannot be converted.
midge_status midge_compare_quantization(midge_node *node, const midge_tensor *input,
                                        const midge_tensor *output);

// Calls midge_compare_quantization on the `copied_inputs` of a prepared node, or on all its inputs
// if it does int32 or int64 arithmetic.
midge_status midge_check_copied_inputs(midge_node *node);

static inline bool midge_node_requantizes(const midge_node *node) {
    return node->graph->nodes[node->index].requantizes;
}

static inline bool midge_copies_input(const midge_node *node, uint32_t position) {
    return node->def->copied_inputs >> MIDGE_MIN(position, 7) & 1;
}

// How many outputs receive the copied elements: all of them for a split, otherwise only the first.
static inline uint32_t midge_copy_count(const midge_node *node) {
    return node->def->arity.outputs == MIDGE_ANY_COUNT ? node->file.outputs.count : 1;
}

#endif
