// Reference steps for running totals along an axis.
//
// Operands: input, axis, output. The output may be the input.

#ifndef MIDGE_STEPS_REDUCE_CUMSUM_H
#define MIDGE_STEPS_REDUCE_CUMSUM_H

#include "numeric/element.h"
#include "numeric/fixed_point.h"
#include "steps/step.h"

// Quantised totals are shifted left by this many bits before they are rescaled.
enum { MIDGE_CUMSUM_SHIFT = 19 };

typedef struct midge_cumsum_params {
    midge_shape shape;
    uint8_t type;
    uint8_t axis_type;
    bool exclusive; // Each total leaves out its own input.
    bool reverse;
    // Quantised only.
    midge_q8 input;
    midge_q8 output;
    midge_multiplier multiplier;
} midge_cumsum_params;

extern const midge_step_kind midge_step_cumsum_f32;
extern const midge_step_kind midge_step_cumsum_q8;
extern const midge_step_kind midge_step_cumsum_integer; // Totals wrap around.

#endif
