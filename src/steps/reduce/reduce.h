// Reference steps that fold many inputs into each output.
//
// Operands, unless a step says otherwise: input, output.

#ifndef MIDGE_STEPS_REDUCE_REDUCE_H
#define MIDGE_STEPS_REDUCE_REDUCE_H

#include "numeric/element.h"
#include "numeric/fixed_point.h"
#include "steps/loop.h"
#include "steps/reduce/number.h"
#include "steps/step.h"

// Both loops step through the input, in elements. The output is written in order.
typedef struct midge_reduction {
    midge_loop outputs; // Visits the first input of each output.
    midge_loop inputs;  // From that first input, visits all the inputs of one output.
} midge_reduction;

typedef struct midge_sum_params {
    int32_t divisor;             // The number of inputs to a mean, or 1.
    midge_multiplier multiplier; // Quantised steps use this, not `divisor`, to rescale the sum.
    midge_q8 input;
    midge_q8 output;
    midge_reduction reduction;
} midge_sum_params;

extern const midge_step_kind midge_step_sum_f32;
extern const midge_step_kind midge_step_sum_q8;
extern const midge_step_kind midge_step_sum_q16; // Its zero points are 0.

// The product of int8, uint8 or int16 inputs.
typedef struct midge_product_params {
    int32_t type;
    int32_t input_zero_point;
    int32_t output_zero_point;
    midge_multiplier multiplier; // Applied after each multiplication, and once more at the end.
    midge_reduction reduction;
} midge_product_params;

extern const midge_step_kind midge_step_quantized_product;

// Finds the first of the greatest or least inputs. Any NaN makes the value NaN, but the position is
// that of a NaN only if all the inputs are NaN.
typedef struct midge_extreme_params {
    int32_t function;   // MIDGE_FOLD_MIN or MIDGE_FOLD_MAX.
    int32_t type;       // Of the input.
    int32_t index_type; // The type of the position to output, or MIDGE_TYPE_NONE for the value.
    midge_reduction reduction;
} midge_extreme_params;

extern const midge_step_kind midge_step_extreme_f32;
extern const midge_step_kind midge_step_extreme_q8;
extern const midge_step_kind midge_step_extreme_integer; // Only for a position.

typedef struct midge_fold_params {
    int32_t function;
    int32_t type;
    int32_t divisor; // If above 1, the result is an integer and is divided by this, towards zero.
    midge_reduction reduction;
} midge_fold_params;

// Operands: input, initial value (the function's identity if omitted), output.
extern const midge_step_kind midge_step_fold;

#endif
