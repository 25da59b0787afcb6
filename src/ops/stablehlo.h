// The options of StableHLO operators, which are int64 and often lists.

#ifndef MIDGE_OPS_STABLEHLO_H
#define MIDGE_OPS_STABLEHLO_H

#include "ops/op.h"

// A field, and what messages call it.
typedef struct midge_attribute {
    midge_field field;
    const char *name;
} midge_attribute;

// Reads `count` values, each from `least` to what 32 bits hold.
midge_status midge_read_attribute(midge_node *node, midge_attribute attribute, int32_t count,
                                  int32_t least, int32_t *values);

// The same, but if the file has none, all are `otherwise`.
midge_status midge_read_attribute_or(midge_node *node, midge_attribute attribute, int32_t count,
                                     int32_t least, int32_t otherwise, int32_t *values);

typedef struct midge_axis_list {
    int32_t count;
    int32_t axes[MIDGE_MAX_RANK];
    uint32_t set; // A bit for each.
} midge_axis_list;

// Reads distinct axes of `tensor`.
midge_status midge_read_axis_list(midge_node *node, midge_field field, const midge_tensor *tensor,
                                  midge_axis_list *list);

// One axis of a tensor of indices runs along vectors, each of which says where a window starts.
typedef struct midge_index_vectors {
    midge_shape windows;             // The other axes.
    int32_t strides[MIDGE_MAX_RANK]; // Along those, in elements.
    int32_t stride;                  // Along a vector.
    midge_axis_list indexed;         // The axis of the data that each of its indices is on.
} midge_index_vectors;

// The first input is the data, and the second the indices.
midge_status midge_read_index_vectors(midge_node *node, midge_field vector_axis,
                                      midge_field indexed_axes, midge_index_vectors *vectors);

#endif
