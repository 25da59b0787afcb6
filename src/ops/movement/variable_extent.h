// The option variable_extent: RESHAPE and SLICE follow an axis that the caller has shortened,
// although their constants still hold its length in the file.

#ifndef MIDGE_OPS_MOVEMENT_VARIABLE_EXTENT_H
#define MIDGE_OPS_MOVEMENT_VARIABLE_EXTENT_H

#include "ops/op.h"

// Shortens one axis of a RESHAPE's new shape to suit its input. Leaves the shape as it is if it
// already fits, or if it is unclear which axis that would be.
void midge_shorten_reshape(const midge_node *node, midge_shape *wanted);

// Corrects what a SLICE's constants say for one axis, if they take all of it or its last element.
void midge_shorten_slice(const midge_node *node, int32_t axis, int32_t *start, int32_t *count);

#endif
