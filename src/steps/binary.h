// Reference steps for element-wise operators of two inputs, with broadcasting.

#ifndef MIDGE_STEPS_BINARY_H
#define MIDGE_STEPS_BINARY_H

#include "base/add_q8.h"
#include "steps/loop.h"
#include "steps/step.h"

typedef enum midge_binary_function {
    MIDGE_BINARY_ADD,
    MIDGE_BINARY_SUB,
    MIDGE_BINARY_MUL,   // Quantised: a * b by the output's multiplier.
    MIDGE_BINARY_PRELU, // Quantised: a by its multiplier, or if it is negative, a * b by b's.
} midge_binary_function;

typedef struct midge_binary_params {
    int32_t function;
    union {
        midge_range f32;
        midge_binary_q8 q8;
    } numbers;
    midge_loop loop; // Strides in elements, for a and b. The output is written in order.
} midge_binary_params;

// Operands: a, b, output. The output may be an input that is not broadcast.
extern const midge_step_kind midge_step_binary_f32;
extern const midge_step_kind midge_step_binary_q8;

#endif
