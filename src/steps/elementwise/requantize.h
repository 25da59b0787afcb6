// The reference step that gives quantised elements another scale and zero point.

#ifndef MIDGE_STEPS_ELEMENTWISE_REQUANTIZE_H
#define MIDGE_STEPS_ELEMENTWISE_REQUANTIZE_H

#include "numeric/element.h"
#include "steps/step.h"

// An element becomes round(element * factor + offset), stored in the output's format.
typedef struct midge_requantize_params {
    uint32_t count;
    float factor;
    float offset;
    midge_q16 output;
    int16_t type; // int8, uint8 or int16, for both operands.
} midge_requantize_params;

// Operands: input, output. The output may be the input.
extern const midge_step_kind midge_step_requantize;

#endif
