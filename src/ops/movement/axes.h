// Building an output's shape from other shapes and from inputs.

#ifndef MIDGE_OPS_MOVEMENT_AXES_H
#define MIDGE_OPS_MOVEMENT_AXES_H

#include "ops/op.h"

// Beyond MIDGE_MAX_RANK these only increase the rank, which midge_node_set_output then refuses.
void midge_shape_append(midge_shape *shape, int32_t extent);
void midge_shape_append_axes(midge_shape *shape, const midge_shape *source, int32_t first,
                             int32_t end);

midge_shape midge_shape_without(const midge_shape *shape, int32_t axis);

// The tensor's shape with one more axis. A negative `axis` is made to count from the end.
midge_status midge_insert_axis(midge_node *node, const midge_tensor *tensor, int32_t *axis,
                               int32_t extent, midge_shape *shape);

// Checks that a tensor's type is a signed integer.
midge_status midge_expect_indices(midge_node *node, const midge_tensor *tensor);

// These read an input that decides a shape, as midge_read_integers does.

// `count` integers, in any shape.
midge_status midge_read_list(midge_node *node, uint32_t position, int32_t count, int32_t *list);

// Like midge_read_list, but each integer must be at least `least`.
midge_status midge_read_list_from(midge_node *node, uint32_t position, int32_t count, int32_t least,
                                  int32_t *list);

// A vector of extents.
midge_status midge_read_extents(midge_node *node, uint32_t position, midge_shape *shape);

#endif
