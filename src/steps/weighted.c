#include "steps/weighted.h"

#include "base/fixed_point.h"

// Where the run of group_inputs values that one tap multiplies starts, in the input and weights.
typedef struct {
    size_t input;
    size_t weights;
} tap_start;

static tap_start locate(const midge_convolution *shape, const midge_patch *patch, int32_t channel,
                        int32_t tap_y, int32_t tap_x) {
    const size_t pixel = midge_patch_pixel(&shape->window, patch, tap_y, tap_x);
    const int32_t first_input = channel / shape->group_outputs * shape->group_inputs;
    const int32_t tap = tap_y * shape->window.x.taps + tap_x;
    const int32_t first_weight = channel * shape->channel_stride + tap * shape->tap_stride;
    return (tap_start){pixel * (size_t)shape->input_channels + (size_t)first_input,
                       (size_t)first_weight};
}

static float sum_f32(const midge_convolution *shape, const midge_patch *patch, int32_t channel,
                     const float *input, const float *weights) {
    float sum = 0.0f;
    for (int32_t y = patch->y.first; y < patch->y.end; y++) {
        for (int32_t x = patch->x.first; x < patch->x.end; x++) {
            const tap_start at = locate(shape, patch, channel, y, x);
            for (size_t i = 0; i < (size_t)shape->group_inputs; i++)
                sum += input[at.input + i] * weights[at.weights + i];
        }
    }
    return sum;
}

static midge_status convolve_f32(const midge_call *call, const midge_convolution *shape,
                                 midge_range range) {
    const float *input = midge_call_operand(call, MIDGE_WEIGHTED_INPUT);
    const float *weights = midge_call_operand(call, MIDGE_WEIGHTED_WEIGHTS);
    const float *bias = midge_call_operand(call, MIDGE_WEIGHTED_BIAS);
    float *output = midge_call_operand(call, MIDGE_WEIGHTED_OUTPUT);

    for (uint32_t pixel = 0; pixel < midge_window_pixels(&shape->window); pixel++) {
        const midge_patch patch = midge_window_patch(&shape->window, pixel);
        for (int32_t channel = 0; channel < shape->output_channels; channel++) {
            const float sum = sum_f32(shape, &patch, channel, input, weights);
            *output++ = midge_range_clamp(bias ? sum + bias[channel] : sum, range);
        }
    }
    return MIDGE_OK;
}

// Unsigned, so that a sum past 32 bits wraps as it does in vector registers.
static uint32_t sum_q8(const midge_convolution *shape, const midge_patch *patch, int32_t channel,
                       const uint8_t *input, const uint8_t *weights, midge_weighted_q8 formats) {
    uint32_t sum = 0;
    for (int32_t y = patch->y.first; y < patch->y.end; y++) {
        for (int32_t x = patch->x.first; x < patch->x.end; x++) {
            const tap_start at = locate(shape, patch, channel, y, x);
            for (size_t i = 0; i < (size_t)shape->group_inputs; i++)
                sum += (uint32_t)(midge_q8_load(input[at.input + i], formats.input) *
                                  midge_q8_load(weights[at.weights + i], formats.weights));
        }
    }
    return sum;
}

static midge_status convolve_q8(const midge_call *call, const midge_convolution *shape,
                                midge_weighted_q8 formats) {
    const uint8_t *input = midge_call_operand(call, MIDGE_WEIGHTED_INPUT);
    const uint8_t *weights = midge_call_operand(call, MIDGE_WEIGHTED_WEIGHTS);
    const uint32_t *bias = midge_call_operand(call, MIDGE_WEIGHTED_BIAS);
    const int32_t *mantissas = midge_call_operand(call, MIDGE_WEIGHTED_MULTIPLIERS);
    const int8_t *exponents = (const int8_t *)(mantissas + formats.multiplier_count);
    uint8_t *output = midge_call_operand(call, MIDGE_WEIGHTED_OUTPUT);

    for (uint32_t pixel = 0; pixel < midge_window_pixels(&shape->window); pixel++) {
        const midge_patch patch = midge_window_patch(&shape->window, pixel);
        for (int32_t channel = 0; channel < shape->output_channels; channel++) {
            const uint32_t sum = sum_q8(shape, &patch, channel, input, weights, formats) +
                                 (bias ? bias[channel] : 0);
            const int32_t which = formats.multiplier_count > 1 ? channel : 0;
            const midge_multiplier multiplier = {mantissas[which], exponents[which]};
            *output++ = midge_q8_store(midge_rescale((int32_t)sum, multiplier), formats.output);
        }
    }
    return MIDGE_OK;
}

static midge_status run_convolution_f32(const midge_call *call) {
    const midge_convolution_params *params = call->params;
    return convolve_f32(call, &params->shape, params->numbers.f32);
}

static midge_status run_convolution_q8(const midge_call *call) {
    const midge_convolution_params *params = call->params;
    return convolve_q8(call, &params->shape, params->numbers.q8);
}

static midge_status run_fully_connected_f32(const midge_call *call) {
    const midge_fully_connected_params *params = call->params;
    const midge_convolution shape = midge_as_convolution(&params->shape);
    return convolve_f32(call, &shape, params->numbers.f32);
}

static midge_status run_fully_connected_q8(const midge_call *call) {
    const midge_fully_connected_params *params = call->params;
    const midge_convolution shape = midge_as_convolution(&params->shape);
    return convolve_q8(call, &shape, params->numbers.q8);
}

const midge_step_kind midge_step_convolution_f32 = {
    .run = run_convolution_f32, .name = "convolution_f32", .operand_count = 4};
const midge_step_kind midge_step_convolution_q8 = {
    .run = run_convolution_q8, .name = "convolution_q8", .operand_count = 5};
const midge_step_kind midge_step_fully_connected_f32 = {
    .run = run_fully_connected_f32, .name = "fully_connected_f32", .operand_count = 4};
const midge_step_kind midge_step_fully_connected_q8 = {
    .run = run_fully_connected_q8, .name = "fully_connected_q8", .operand_count = 5};
