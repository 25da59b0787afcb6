#include "steps/nn/normalization.h"

#include <math.h>

#include "numeric/fixed_point.h"

static float sum_of_squares(const float *values, int32_t count) {
    float sum = 0.0f;
    for (int32_t i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sum;
}

static midge_status run_l2_norm_f32(const midge_call *call) {
    const midge_l2_norm_params params = *(const midge_l2_norm_params *)call->params;
    const float *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);
    for (int32_t row = 0; row < params.rows; row++, input += params.depth, output += params.depth) {
        const float norm = sqrtf(sum_of_squares(input, params.depth));
        for (int32_t i = 0; i < params.depth; i++)
            output[i] = input[i] / MIDGE_MAX(MIDGE_LEAST_L2_NORM, norm);
    }
    return MIDGE_OK;
}

static midge_multiplier inverse_norm(const midge_l2_norm_params *params, const uint8_t *input) {
    int64_t sum = 0;
    for (int32_t i = 0; i < params->depth; i++) {
        const int64_t value = midge_q8_load(input[i], params->input);
        sum += value * value;
    }
    int32_t halvings = 0;
    for (; sum > INT32_MAX; sum /= 4)
        halvings++;
    const midge_multiplier inverse = midge_inverse_sqrt((int32_t)sum);
    return (midge_multiplier){inverse.mantissa, inverse.exponent - halvings};
}

static midge_status run_l2_norm_q8(const midge_call *call) {
    const midge_l2_norm_params params = *(const midge_l2_norm_params *)call->params;
    const uint8_t *input = midge_call_operand(call, 0);
    uint8_t *output = midge_call_operand(call, 1);
    // TensorFlow Lite multiplies uint8 by 128 before rescaling. For int8 it puts that factor in the
    // multiplier.
    const int32_t early_bits = params.input.flip ? 0 : 7;
    for (int32_t row = 0; row < params.rows; row++, input += params.depth, output += params.depth) {
        midge_multiplier multiplier = inverse_norm(&params, input);
        multiplier.exponent += 7 - early_bits;
        for (int32_t i = 0; i < params.depth; i++) {
            const int32_t value = midge_q8_load(input[i], params.input) * (1 << early_bits);
            output[i] = midge_q8_store(midge_rescale(value, multiplier), params.output);
        }
    }
    return MIDGE_OK;
}

static midge_status run_local_norm(const midge_call *call) {
    const midge_local_norm_params params = *(const midge_local_norm_params *)call->params;
    const float *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);
    for (int32_t row = 0; row < params.rows; row++, input += params.depth, output += params.depth) {
        for (int32_t i = 0; i < params.depth && midge_should_continue(call); i++) {
            const int32_t before = MIDGE_MIN(params.radius, i);
            const int32_t after = MIDGE_MIN(params.radius, params.depth - 1 - i);
            const float sum = sum_of_squares(input + i - before, before + 1 + after);
            output[i] = input[i] * powf(params.bias + params.alpha * sum, -params.beta);
        }
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_l2_norm_f32 = {
    .run = run_l2_norm_f32, .name = "l2_norm_f32", .operand_count = 2};
const midge_step_kind midge_step_l2_norm_q8 = {
    .run = run_l2_norm_q8, .name = "l2_norm_q8", .operand_count = 2};
const midge_step_kind midge_step_local_norm = {
    .run = run_local_norm, .name = "local_norm", .operand_count = 2};
