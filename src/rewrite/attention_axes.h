// Following attention's axes from one tensor to another that holds the same elements in another
// order, such as from the result of a TRANSPOSE to its input. A RESHAPE changes no stride.

#ifndef MIDGE_REWRITE_ATTENTION_AXES_H
#define MIDGE_REWRITE_ATTENTION_AXES_H

#include "rewrite/ir.h"
#include "steps/nn/attention.h"

// The axes of one tensor, innermost first, and how far a step along each moves in the other tensor.
typedef struct midge_stride_map {
    int32_t count;
    int32_t extents[2 * MIDGE_MAX_RANK];
    int32_t strides[2 * MIDGE_MAX_RANK];
} midge_stride_map;

// Changes the strides of one MIDGE_ATTENTION_* tensor by the map. A row axis that spans several of
// the map's is split. Returns false, and changes nothing, if strides cannot express the result.
bool midge_follow_map(midge_attention_params *params, size_t tensor, const midge_stride_map *map);

// Gives one tensor the strides of another.
void midge_copy_strides(midge_attention_params *params, size_t from, size_t to);

// From the shape `to` back to the shape `from`, which is broadcast to it.
midge_stride_map midge_broadcast_map(const midge_shape *to, const midge_shape *from);

// From the output of a TRANSPOSE to its input, or the other way. False for any other node.
bool midge_transpose_map(const midge_ir_node *node, bool is_forward, midge_stride_map *map);

// From the output to the input of a node that repeats it: BROADCAST_TO, TILE, or a CONCATENATION of
// one tensor with itself. False for any other node.
bool midge_repeat_map(const midge_ir_node *node, midge_stride_map *map);

// From the output of a BATCH_MATMUL to one of its inputs, and the axis that the product sums over.
typedef struct midge_factor_map {
    midge_stride_map map;
    int32_t summed_extent;
    int32_t summed_stride;
} midge_factor_map;

midge_factor_map midge_factor_map_of(const midge_ir_node *node, uint32_t position);

#endif
