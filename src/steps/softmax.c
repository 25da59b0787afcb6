#include "steps/softmax.h"

#include <math.h>

static midge_status run_softmax_f32(const midge_call *call) {
    const midge_softmax_f32_params params = *(const midge_softmax_f32_params *)call->params;
    const float *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);

    for (int32_t row = 0; row < params.rows; row++, input += params.depth, output += params.depth) {
        float max = -INFINITY;
        for (int32_t i = 0; i < params.depth; i++)
            max = MIDGE_MAX(input[i], max);
        float sum = 0.0f;
        for (int32_t i = 0; i < params.depth; i++) {
            output[i] = expf((input[i] - max) * params.beta);
            sum += output[i];
        }
        for (int32_t i = 0; i < params.depth; i++)
            output[i] /= sum;
    }
    return MIDGE_OK;
}

// exp(beta * (element - max)) in Q0.31.
static int32_t weight_of(const midge_softmax_q8_params *params, uint8_t element, int32_t max) {
    const int32_t difference = midge_q8_load(element, params->input) - max;
    if (difference < -params->radius)
        return 0;
    return midge_exp_q31(midge_rescale(difference, params->multiplier));
}

static void softmax_row_q8(const midge_softmax_q8_params *params, const uint8_t *input,
                           uint8_t *output) {
    enum { SUM_FRACTION_BITS = 19 };

    int32_t max = INT32_MIN;
    for (int32_t i = 0; i < params->depth; i++)
        max = MIDGE_MAX(midge_q8_load(input[i], params->input), max);
    uint64_t sum = 0;
    for (int32_t i = 0; i < params->depth; i++) {
        const int32_t weight = weight_of(params, input[i], max);
        sum += (uint64_t)midge_shift_right_rounding(weight, 31 - SUM_FRACTION_BITS);
    }

    // sum = 2^whole_bits * (1 + fraction). The greatest input alone makes it at least 1.
    const int32_t top_bit = midge_floor_log2(sum);
    const int32_t whole_bits = top_bit - SUM_FRACTION_BITS;
    const int32_t fraction = (int32_t)(sum << (63 - top_bit) >> 32 & INT32_MAX);
    const int32_t reciprocal = midge_reciprocal_of_one_plus_q31(fraction);
    const int32_t to_256ths = MIDGE_MIN(31 - 8 + whole_bits, 32);
    for (int32_t i = 0; i < params->depth; i++) {
        const int32_t share = midge_multiply_q31(reciprocal, weight_of(params, input[i], max));
        output[i] = midge_q8_store(midge_shift_right_rounding(share, to_256ths), params->output);
    }
}

static midge_status run_softmax_q8(const midge_call *call) {
    const midge_softmax_q8_params params = *(const midge_softmax_q8_params *)call->params;
    const uint8_t *input = midge_call_operand(call, 0);
    uint8_t *output = midge_call_operand(call, 1);
    for (int32_t row = 0; row < params.rows; row++, input += params.depth, output += params.depth)
        softmax_row_q8(&params, input, output);
    return MIDGE_OK;
}

const midge_step_kind midge_step_softmax_f32 = {
    .run = run_softmax_f32, .name = "softmax_f32", .operand_count = 2};
const midge_step_kind midge_step_softmax_q8 = {
    .run = run_softmax_q8, .name = "softmax_q8", .operand_count = 2};
