// Reference steps for element-wise operators of one input, on values that are not quantised.
//
// Operands: input, output. The output may be the input.

#ifndef MIDGE_STEPS_ELEMENTWISE_UNARY_H
#define MIDGE_STEPS_ELEMENTWISE_UNARY_H

#include "numeric/element.h"
#include "steps/step.h"

typedef enum midge_unary_function {
    MIDGE_UNARY_CLAMP,      // To `range`: the four kinds of RELU.
    MIDGE_UNARY_LEAKY_RELU, // Multiplies a negative value by `factor`.
    MIDGE_UNARY_ABS,
    MIDGE_UNARY_NEG,
    MIDGE_UNARY_HARD_SWISH,
    MIDGE_UNARY_SQUARE,
    MIDGE_UNARY_SQRT,
    MIDGE_UNARY_RSQRT,
    MIDGE_UNARY_EXP,
    MIDGE_UNARY_LOGISTIC,
    MIDGE_UNARY_TANH,
    MIDGE_UNARY_ELU,
    MIDGE_UNARY_GELU,
    MIDGE_UNARY_GELU_TANH, // The tanh approximation of GELU.
    MIDGE_UNARY_SILU,
    MIDGE_UNARY_LOG,
    MIDGE_UNARY_SIN,
    MIDGE_UNARY_COS,
    MIDGE_UNARY_FLOOR,
    MIDGE_UNARY_CEIL,
    MIDGE_UNARY_ROUND,      // Ties go to the even number.
    MIDGE_UNARY_FAKE_QUANT, // Clamps to `range`, and rounds to steps of `factor` from its start.
    MIDGE_UNARY_SIGN,
    MIDGE_UNARY_NOT,
} midge_unary_function;

typedef struct midge_unary_params {
    uint32_t count;
    int16_t function;
    int16_t type;
    midge_range range; // Infinite, except for CLAMP and FAKE_QUANT.
    float factor;
} midge_unary_params;

// The functions are grouped so that firmware links no more of libm than it needs.
extern const midge_step_kind midge_step_unary_f32;    // From CLAMP to SQUARE.
extern const midge_step_kind midge_step_root_f32;     // SQRT and RSQRT.
extern const midge_step_kind midge_step_exp_f32;      // EXP and LOGISTIC.
extern const midge_step_kind midge_step_tanh_f32;     // TANH and ELU.
extern const midge_step_kind midge_step_gelu_f32;     // GELU and GELU_TANH.
extern const midge_step_kind midge_step_silu_f32;     // x * logistic(x).
extern const midge_step_kind midge_step_log_f32;      // LOG.
extern const midge_step_kind midge_step_sine_f32;     // SIN and COS.
extern const midge_step_kind midge_step_rounding_f32; // From FLOOR to FAKE_QUANT.
extern const midge_step_kind midge_step_unary_real;   // Any up to FAKE_QUANT, by way of float32.
extern const midge_step_kind midge_step_sign_real;
extern const midge_step_kind midge_step_unary_integer; // ABS, NEG, SIGN and NOT. Results wrap.

#endif
