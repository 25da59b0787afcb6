// Reference steps that fold many inputs into each output.

#ifndef MIDGE_STEPS_REDUCE_H
#define MIDGE_STEPS_REDUCE_H

#include "base/element.h"
#include "base/fixed_point.h"
#include "steps/loop.h"
#include "steps/step.h"

// Both loops step through the input, in elements. The output is written in order.
typedef struct midge_reduction {
    midge_loop outputs; // To the first input of each output.
    midge_loop inputs;  // From there to the rest.
} midge_reduction;

typedef struct midge_mean_params {
    int32_t count;               // Of inputs to each output.
    midge_multiplier multiplier; // Quantised only: from their sum to the output.
    midge_q8 input;
    midge_q8 output;
    midge_reduction reduction;
} midge_mean_params;

// Operands: input, output.
extern const midge_step_kind midge_step_mean_f32;
extern const midge_step_kind midge_step_mean_q8;

typedef enum midge_fold_function {
    MIDGE_FOLD_ADD, // Integers wrap around, here and in MUL.
    MIDGE_FOLD_MUL,
    MIDGE_FOLD_MIN,
    MIDGE_FOLD_MAX,
    MIDGE_FOLD_ALL,
    MIDGE_FOLD_ANY,
} midge_fold_function;

typedef struct midge_fold_params {
    int32_t function;
    int32_t type; // bool, an integer type but uint64, float32 or float64.
    midge_reduction reduction;
} midge_fold_params;

// Operands: input, initial value, output.
extern const midge_step_kind midge_step_fold;

#endif
