// The options of StableHLO operators, which are int64 and often lists.

#ifndef MIDGE_OPS_STABLEHLO_H
#define MIDGE_OPS_STABLEHLO_H

#include "ops/op.h"

// A field of the options, and its name in error messages.
typedef struct midge_attribute {
    midge_field field;
    const char *name;
} midge_attribute;

// Reads `count` values, each from `least` to INT32_MAX.
midge_status midge_read_attribute(midge_node *node, midge_attribute attribute, int32_t count,
                                  int32_t least, int32_t *values);

// Like midge_read_attribute, but if the list is absent or empty, every value is `otherwise`.
midge_status midge_read_attribute_or(midge_node *node, midge_attribute attribute, int32_t count,
                                     int32_t least, int32_t otherwise, int32_t *values);

typedef struct midge_axis_list {
    int32_t count;
    int32_t axes[MIDGE_MAX_RANK];
    uint32_t set; // Bit i is set if axis i is in the list.
} midge_axis_list;

// Reads distinct axes of `tensor`.
midge_status midge_read_axis_list(midge_node *node, midge_field field, const midge_tensor *tensor,
                                  midge_axis_list *list);

// The layout of the indices of a StableHLO gather or scatter. One axis of that tensor holds index
// vectors, and each vector gives the start of one window in the data.
typedef struct midge_index_vectors {
    midge_shape windows;             // The shape of the indices without the vector axis.
    int32_t strides[MIDGE_MAX_RANK]; // In elements, along each axis of `windows`.
    int32_t stride;                  // In elements, between the indices of one vector.
    midge_axis_list indexed;         // For each index of a vector, the data axis that it indexes.
} midge_index_vectors;

// The first input is the data, and the second the indices.
midge_status midge_read_index_vectors(midge_node *node, midge_field vector_axis,
                                      midge_field indexed_axes, midge_index_vectors *vectors);

#endif
