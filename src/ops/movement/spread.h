// Padding as StableHLO has it: between elements too, and negative to crop.

#ifndef MIDGE_OPS_MOVEMENT_SPREAD_H
#define MIDGE_OPS_MOVEMENT_SPREAD_H

#include "ops/op.h"

typedef struct midge_spread {
    int32_t before[MIDGE_MAX_RANK];
    int32_t after[MIDGE_MAX_RANK];
    int32_t gaps[MIDGE_MAX_RANK]; // Between neighbours. Not negative.
} midge_spread;

// Unchecked. An axis that loses more than it has is empty.
midge_shape midge_spread_shape(const midge_spread *spread, const midge_shape *input);

// Fills an array of that shape, now checked, with the first input and a padding of one element.
midge_status midge_emit_spread(midge_node *node, const midge_spread *spread, midge_operand padding,
                               midge_operand array);

#endif
