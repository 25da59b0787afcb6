// Reference steps for element-wise operators of one quantised input.
//
// Operands: input, output, and any more that a kind lists. The output may overwrite an input of the
// same size.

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

extern const midge_step_kind midge_step_lookup;     // Third operand: the result for each byte.
extern const midge_step_kind midge_step_lookup_q16; // Third operand: a midge_bounded_table.

// Rescaling ---------------------------------------------------------------------------------------

// A piecewise linear function: two lines that meet at zero, followed by a clamp.
typedef struct midge_piecewise_linear {
    int32_t input_zero_point;
    int32_t output_zero_point;
    int32_t min; // `min` and `max` bound the output's stored elements.
    int32_t max;
    struct midge_slope {
        int32_t sign;
        midge_multiplier magnitude;
    } slopes[2]; // [0] is for values >= 0, and [1] for values < 0.
} midge_piecewise_linear;

// Maps a stored input element to a stored output element.
int32_t midge_lines_at(const midge_piecewise_linear *lines, int32_t element);

typedef struct midge_rescale_params {
    uint32_t count;
    int16_t input_type; // Each is int8, uint8, int16 or int32.
    int16_t output_type;
    midge_piecewise_linear lines;
} midge_rescale_params;

extern const midge_step_kind midge_step_rescale;

// int16 -------------------------------------------------------------------------------------------

// The functions of activation_q16.h are applied to element * multiplier / 2^shift.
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

// The square root, in units of the output's scale, of a value whose zero point has been subtracted.
// The result is rounded down, as LiteRT does for this function alone.
float midge_quantized_sqrt(int32_t value, float input_scale, float output_scale);

extern const midge_step_kind midge_step_sqrt_q16;

#endif
