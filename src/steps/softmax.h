// Reference steps for softmax along the last axis.
//
// Operands: input, output. The output may be the input.

#ifndef MIDGE_STEPS_SOFTMAX_H
#define MIDGE_STEPS_SOFTMAX_H

#include "base/element.h"
#include "base/fixed_point.h"
#include "steps/step.h"

typedef struct midge_softmax_f32_params {
    int32_t rows;
    int32_t depth;
    float beta;
} midge_softmax_f32_params;

extern const midge_step_kind midge_step_softmax_f32;

// The output is in 256ths, counted from the lowest value of its type.
typedef struct midge_softmax_q8_params {
    int32_t rows;
    int32_t depth;
    midge_multiplier multiplier; // From a difference of inputs to an exponent in Q5.26.
    int32_t radius;              // Inputs further than this below the greatest count as nothing.
    midge_q8 input;
    midge_q8 output;
} midge_softmax_q8_params;

extern const midge_step_kind midge_step_softmax_q8;

#endif
