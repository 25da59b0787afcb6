// Reference steps that sum inputs times weights: convolutions and fully connected layers.

#ifndef MIDGE_STEPS_WEIGHTED_H
#define MIDGE_STEPS_WEIGHTED_H

#include "base/element.h"
#include "steps/step.h"
#include "steps/window.h"

enum {
    MIDGE_WEIGHTED_INPUT,
    MIDGE_WEIGHTED_WEIGHTS,
    MIDGE_WEIGHTED_BIAS, // May be omitted.
    MIDGE_WEIGHTED_OUTPUT,
    // Quantised steps only: the multipliers' int32 mantissas, and then their int8 exponents.
    MIDGE_WEIGHTED_MULTIPLIERS,
};

typedef struct midge_weighted_q8 {
    midge_q8 input;
    midge_q8 weights;
    midge_q8 output;
    int32_t multiplier_count; // 1, or one for each output channel.
} midge_weighted_q8;

// What a step needs to know of its numbers, by its type.
typedef union midge_weighted_numbers {
    midge_range f32;
    midge_weighted_q8 q8;
} midge_weighted_numbers;

typedef struct midge_convolution {
    midge_window window;
    int32_t input_channels;
    int32_t output_channels;
    int32_t group_inputs; // The input channels that one output channel sees.
    int32_t group_outputs;
    int32_t channel_stride; // In the weights, from one output channel to the next.
    int32_t tap_stride;     // Likewise, from one tap to the next.
} midge_convolution;

typedef struct midge_convolution_params {
    midge_weighted_numbers numbers;
    midge_convolution shape;
} midge_convolution_params;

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

// A fully connected layer is a convolution of one-pixel images. It has steps of its own only
// because their parameters are a quarter of the size.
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
