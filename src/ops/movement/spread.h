// StableHLO's padding, which can also go between elements, and which crops if it is negative.

#ifndef MIDGE_OPS_MOVEMENT_SPREAD_H
#define MIDGE_OPS_MOVEMENT_SPREAD_H

#include "ops/op.h"

typedef struct midge_spread {
    int32_t before[MIDGE_MAX_RANK];
    int32_t after[MIDGE_MAX_RANK];
    int32_t gaps[MIDGE_MAX_RANK]; // The padding between neighbouring elements. Not negative.
} midge_spread;

// Returns the padded shape, without checking it. An axis cropped by more than its size is empty.
midge_shape midge_spread_shape(const midge_spread *spread, const midge_shape *input);

// Writes the padded first input to `array`. `padding` is one element. The caller must have checked
// the shape from midge_spread_shape.
midge_status midge_emit_spread(midge_node *node, const midge_spread *spread, midge_operand padding,
                               midge_operand array);

#endif
