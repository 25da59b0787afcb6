// The two steps that implement all control flow. A called subgraph's steps are in its caller's
// list, as the block of one of these two steps.

#ifndef MIDGE_STEPS_CONTROL_CONTROL_H
#define MIDGE_STEPS_CONTROL_CONTROL_H

#include "steps/step.h"

typedef struct midge_when_params {
    uint32_t block_steps;
    int32_t type; // The operand's type: bool or an integer type.
    int32_t min;
    int32_t max;
    int32_t is_outside; // 1 to run the block when the operand is not from min to max.
} midge_when_params;

// Runs its block if its one operand is in a range.
extern const midge_step_kind midge_step_when;

typedef struct midge_repeat_params {
    uint32_t block_steps;
} midge_repeat_params;

// Runs its block once, and then again for as long as its one operand, a bool, is true.
extern const midge_step_kind midge_step_repeat;

#endif
