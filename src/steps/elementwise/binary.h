// Reference steps for element-wise operators of two inputs, with broadcasting.

#ifndef MIDGE_STEPS_ELEMENTWISE_BINARY_H
#define MIDGE_STEPS_ELEMENTWISE_BINARY_H

#include "base/error.h"
#include "numeric/add_q8.h"
#include "steps/loop.h"
#include "steps/step.h"

// For quantised types, the functions that add or subtract first bring a and b to a common scale,
// each with its own multiplier. Every function but PRELU then applies the output's multiplier.
typedef enum midge_binary_function {
    MIDGE_BINARY_ADD,
    MIDGE_BINARY_SUB,
    MIDGE_BINARY_MUL,
    MIDGE_BINARY_PRELU, // Quantised: a * multipliers.a, or a * b * multipliers.b if a < 0.
    MIDGE_BINARY_SQUARED_DIFFERENCE,
    MIDGE_BINARY_DIV,
    MIDGE_BINARY_MAXIMUM, // Quantised: compares the stored elements, ignoring scales.
    MIDGE_BINARY_MINIMUM,
    MIDGE_BINARY_FLOOR_DIV,
    MIDGE_BINARY_FLOOR_MOD,
    MIDGE_BINARY_POW,
    MIDGE_BINARY_AND,
    MIDGE_BINARY_XOR,
    MIDGE_BINARY_SHIFT_LEFT,
    MIDGE_BINARY_SHIFT_RIGHT,
} midge_binary_function;

// How many bits the inputs are shifted left before they are brought to a common scale.
static inline int32_t midge_binary_shift(midge_binary_function function, bool is_q8) {
    if (function == MIDGE_BINARY_SQUARED_DIFFERENCE)
        return is_q8 ? 7 : 0;
    return is_q8 ? MIDGE_ADD_Q8_SHIFT : 15;
}

typedef struct midge_binary_multipliers {
    midge_multiplier a;
    midge_multiplier b;
    midge_multiplier output;
} midge_binary_multipliers;

// For any mixture of int8, uint8 and int16.
typedef struct midge_binary_quantized {
    uint8_t b_type;
    uint8_t output_type;
    int16_t a_zero_point;
    int16_t b_zero_point;
    midge_q16 output;
    midge_binary_multipliers multipliers;
} midge_binary_quantized;

typedef struct midge_binary_params {
    int16_t function;
    int16_t type; // The type of a.
    union {
        midge_range f32; // The activation's bounds, for every type that is not quantised.
        midge_binary_q8 q8;
        midge_binary_quantized quantized;
    } numbers;
    midge_loop loop; // Strides in elements, for a and b. The output is written in order.
} midge_binary_params;

static inline midge_status midge_fail_division(midge_error *error) {
    return midge_fail(error, MIDGE_ERROR_MODEL, "divides by zero");
}

static inline midge_status midge_fail_power(midge_error *error, int64_t exponent) {
    return midge_fail(error, MIDGE_ERROR_MODEL, "raises an integer to the negative power %lld",
                      (long long)exponent);
}

// Operands: a, b, output. The output may be an input that is not broadcast.
extern const midge_step_kind midge_step_binary_f32;       // From ADD to MINIMUM.
extern const midge_step_kind midge_step_binary_q8;        // From ADD to MINIMUM, except DIV.
extern const midge_step_kind midge_step_binary_quantized; // From ADD to DIV.
extern const midge_step_kind midge_step_binary_integer;   // All but PRELU. Results wrap around.
extern const midge_step_kind midge_step_binary_real;      // ADD, MUL, MAXIMUM and MINIMUM.

// These have one function each, so that firmware links no more of libm than it needs.
extern const midge_step_kind midge_step_floor_div_f32;
extern const midge_step_kind midge_step_floor_mod_f32;
extern const midge_step_kind midge_step_pow_f32;
extern const midge_step_kind midge_step_atan2_real;
extern const midge_step_kind midge_step_mul_complex64;

#endif
