// Reference steps for element-wise operators of one quantised input.
//
// Operands: input, output, and any that a kind names. The output may be an input of its own size.

#ifndef MIDGE_STEPS_ELEMENTWISE_UNARY_QUANTIZED_H
#define MIDGE_STEPS_ELEMENTWISE_UNARY_QUANTIZED_H

#include "numeric/element.h"
#include "numeric/fixed_point.h"
#include "numeric/table_q16.h"
#include "steps/step.h"

// Tables ------------------------------------------------------------------------------------------

typedef struct midge_count_params {
    uint32_t count;
} midge_count_params;

enum { MIDGE_STEEP_STEPS = 128 };

// LOG and RSQRT have no value up to zero, and just above it they are too steep for straight lines.
typedef struct midge_bounded_table {
    midge_table_q16 table;
    int16_t bound;
    int16_t near[1 + MIDGE_STEEP_STEPS]; // The result up to `bound`, and at each step above it.
} midge_bounded_table;

extern const midge_step_kind midge_step_lookup;     // Third operand: the result for each byte.
extern const midge_step_kind midge_step_lookup_q16; // Third operand: a midge_bounded_table.

// Rescaling ---------------------------------------------------------------------------------------

// Two straight lines that meet at zero, and are clamped.
typedef struct midge_lines {
    int32_t input_zero_point;
    int32_t output_zero_point;
    int32_t min; // Of the output's elements.
    int32_t max;
    struct midge_slope {
        int32_t sign;
        midge_multiplier magnitude;
    } slopes[2]; // From zero up, and below zero.
} midge_lines;

// From an element of the input to one of the output.
int32_t midge_lines_at(const midge_lines *lines, int32_t element);

typedef struct midge_rescale_params {
    uint32_t count;
    int16_t input_type; // Each is int8, uint8, int16 or int32.
    int16_t output_type;
    midge_lines lines;
} midge_rescale_params;

extern const midge_step_kind midge_step_rescale;

// int16 -------------------------------------------------------------------------------------------

// The argument for activation_q16.h is the element * multiplier / 2^shift.
typedef struct midge_sigmoid_params {
    uint32_t count;
    int32_t multiplier;
    int16_t shift;
    int16_t is_tanh;
} midge_sigmoid_params;

extern const midge_step_kind midge_step_sigmoid_q16;

typedef struct midge_sqrt_params {
    uint32_t count;
    int32_t input_zero_point;
    float input_scale;
    float output_scale;
} midge_sqrt_params;

// For a value less its zero point, in steps of the output. LiteRT rounds this one function down.
float midge_quantized_sqrt(int32_t value, float input_scale, float output_scale);

extern const midge_step_kind midge_step_sqrt_q16;

#endif
