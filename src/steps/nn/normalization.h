// Reference steps for L2 and local response normalisation, along the last axis.
//
// Operands: input, output.

#ifndef MIDGE_STEPS_NN_NORMALIZATION_H
#define MIDGE_STEPS_NN_NORMALIZATION_H

#include "numeric/element.h"
#include "steps/step.h"

typedef struct midge_l2_norm_params {
    int32_t rows;
    int32_t depth;
    midge_q8 input; // `input` and `output` are only for 8-bit types. The output's scale is 1/128.
    midge_q8 output;
} midge_l2_norm_params;

#define MIDGE_LEAST_L2_NORM 1e-6f // A row of floats is never divided by less.

// The output may be the input.
extern const midge_step_kind midge_step_l2_norm_f32;
extern const midge_step_kind midge_step_l2_norm_q8;

// x / (bias + alpha * sum)^beta, where `sum` adds the squares within `radius` places of x.
typedef struct midge_local_norm_params {
    int32_t rows;
    int32_t depth;
    int32_t radius;
    float bias;
    float alpha;
    float beta;
} midge_local_norm_params;

extern const midge_step_kind midge_step_local_norm;

#endif
