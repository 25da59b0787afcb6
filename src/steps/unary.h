// Reference steps for element-wise operators of one input.
//
// Operands: input, output, and any that a kind names. The output may be the input.

#ifndef MIDGE_STEPS_UNARY_H
#define MIDGE_STEPS_UNARY_H

#include "base/element.h"
#include "steps/step.h"

typedef struct midge_count_params {
    uint32_t count;
} midge_count_params;

typedef struct midge_clamp_params {
    uint32_t count;
    midge_range range;
} midge_clamp_params;

extern const midge_step_kind midge_step_clamp_f32;

// These take midge_count_params.
extern const midge_step_kind midge_step_logistic_f32;
extern const midge_step_kind midge_step_lookup; // Third operand: the result for each byte.

#endif
