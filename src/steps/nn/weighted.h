// Reference steps that sum inputs times weights: convolutions and matrix products.

#ifndef MIDGE_STEPS_NN_WEIGHTED_H
#define MIDGE_STEPS_NN_WEIGHTED_H

#include "numeric/element.h"
#include "steps/nn/layer.h"
#include "steps/step.h"

enum {
    MIDGE_WEIGHTED_INPUT,
    MIDGE_WEIGHTED_WEIGHTS,
    MIDGE_WEIGHTED_BIAS, // May be omitted.
    MIDGE_WEIGHTED_OUTPUT,
    // Quantised steps only: the multipliers' int32 mantissas, and then their int8 exponents.
    MIDGE_WEIGHTED_MULTIPLIERS,
    // Hybrid steps have these two instead: the weights' scales, which may be unaligned, and a
    // midge_row_format for each row of the input.
    MIDGE_WEIGHTED_SCALES = MIDGE_WEIGHTED_MULTIPLIERS,
    MIDGE_WEIGHTED_ROW_FORMATS,
};

// Numbers -----------------------------------------------------------------------------------------

typedef struct midge_weighted_q8 {
    midge_q8 input;
    midge_q8 weights;
    midge_q8 output;
    int32_t multiplier_count; // 1, or one for each output channel.
} midge_weighted_q8;

// Each is a midge_type.
typedef struct midge_weighted_types {
    uint8_t input;
    uint8_t weights;
    uint8_t bias;
    uint8_t output;
} midge_weighted_types;

// Integers of any widths. An int32 output is the sum itself, saturated.
typedef struct midge_weighted_integer {
    midge_weighted_types types;
    int16_t input_zero_point;
    int16_t weights_zero_point;
    midge_q16 output;
    bool is_per_channel;
    bool is_wide; // Sums go through midge_rescale_wide, not midge_rescale_sum.
} midge_weighted_integer;

// Floats of any widths.
typedef struct midge_weighted_real {
    midge_weighted_types types;
    midge_range range;
} midge_weighted_real;

// Floats with integer weights, whose zero point is 0.
typedef struct midge_weighted_hybrid {
    midge_weighted_types types;
    midge_range range;
    uint8_t curve; // A midge_weighted_curve, applied after the range.
    uint8_t scale_type;
    bool is_per_channel;
} midge_weighted_hybrid;

typedef enum midge_weighted_curve {
    MIDGE_CURVE_NONE,
    MIDGE_CURVE_TANH,
    MIDGE_CURVE_SIGN_BIT,
} midge_weighted_curve;

// The number formats and activation of a step. The kind decides which member is used, and every
// kind's parameters start with this union.
typedef union midge_weighted_numbers {
    midge_range f32;
    midge_weighted_q8 q8;
    midge_weighted_integer integer;
    midge_weighted_real real;
    midge_weighted_hybrid hybrid;
} midge_weighted_numbers;

// Any layer ---------------------------------------------------------------------------------------

typedef struct midge_layer_params {
    midge_weighted_numbers numbers;
    midge_layer layer;
} midge_layer_params;

extern const midge_step_kind midge_step_layer_f32;
extern const midge_step_kind midge_step_layer_q8;
extern const midge_step_kind midge_step_layer_integer;
extern const midge_step_kind midge_step_layer_real;
// Its input comes from midge_step_quantize_rows.
extern const midge_step_kind midge_step_layer_hybrid;

// The input's shape is [outer, length, inner], and a row runs along the middle axis. Each row is
// quantised with its own scale and zero point.
typedef struct midge_quantize_rows_params {
    int32_t outer;
    int32_t length;
    int32_t inner;
} midge_quantize_rows_params;

// Operands: float32 input, int8 output, and a midge_row_format for each row.
extern const midge_step_kind midge_step_quantize_rows;

// The commonest layers, whose own steps have much smaller parameters ------------------------------

typedef struct midge_convolution {
    midge_window window;
    int32_t input_channels;
    int32_t output_channels;
    int32_t group_inputs; // The input channels that one output channel sees.
    int32_t group_outputs;
    int32_t channel_stride; // In the weights, from one output channel to the next.
    int32_t tap_stride;     // In the weights, from one tap to the next.
} midge_convolution;

typedef struct midge_convolution_params {
    midge_weighted_numbers numbers;
    midge_convolution shape;
} midge_convolution_params;

void midge_convolution_layer(const midge_convolution *shape, midge_layer *layer);

// Plain, grouped and depthwise.
extern const midge_step_kind midge_step_convolution_f32;
extern const midge_step_kind midge_step_convolution_q8;

typedef struct midge_fully_connected {
    int32_t rows;
    int32_t inputs;
    int32_t outputs;
} midge_fully_connected;

typedef struct midge_fully_connected_params {
    midge_weighted_numbers numbers;
    midge_fully_connected shape;
} midge_fully_connected_params;

extern const midge_step_kind midge_step_fully_connected_f32;
extern const midge_step_kind midge_step_fully_connected_q8;

// A fully connected layer is a convolution of one-pixel images.
static inline midge_convolution midge_as_convolution(const midge_fully_connected *layer) {
    const midge_window_axis pixel = {
        .input = 1, .output = 1, .taps = 1, .stride = 1, .dilation = 1};
    return (midge_convolution){
        .window = {layer->rows, pixel, pixel},
        .input_channels = layer->inputs,
        .output_channels = layer->outputs,
        .group_inputs = layer->inputs,
        .group_outputs = layer->outputs,
        .channel_stride = layer->inputs,
    };
}

#endif
