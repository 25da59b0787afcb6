// BROADCAST_ARGS: computes the shape to which two shapes, given as tensors, broadcast.

#ifndef MIDGE_STEPS_MOVEMENT_BROADCAST_ARGS_H
#define MIDGE_STEPS_MOVEMENT_BROADCAST_ARGS_H

#include "steps/step.h"

typedef struct midge_broadcast_args_params {
    uint32_t type;
    int32_t ranks[2];
} midge_broadcast_args_params;

// Operands: the two shapes, and the result.
extern const midge_step_kind midge_step_broadcast_args;

#endif
