#include "steps/elementwise/unary_quantized.h"

#include <math.h>

#include "numeric/activation_q16.h"
#include "steps/elementwise/batch.h"

static midge_status run_lookup(const midge_call *call) {
    const size_t count = ((const midge_count_params *)call->params)->count;
    const uint8_t *input = midge_call_operand(call, 0);
    uint8_t *output = midge_call_operand(call, 1);
    const uint8_t *table = midge_call_operand(call, 2);
    for (size_t i = 0; i < count; i++)
        output[i] = table[input[i]];
    return MIDGE_OK;
}

static midge_status run_lookup_q16(const midge_call *call) {
    const size_t count = ((const midge_count_params *)call->params)->count;
    const int16_t *input = midge_call_operand(call, 0);
    int16_t *output = midge_call_operand(call, 1);
    const midge_bounded_table *curve = midge_call_operand(call, 2);
    for (size_t i = 0; i < count; i++)
        output[i] = midge_bounded_table_at(curve, input[i]);
    return MIDGE_OK;
}

// Like midge_rescale, which saturates too early for results that use all 32 bits.
static int64_t rescale_to_64_bits(int32_t value, midge_multiplier multiplier) {
    if (multiplier.exponent <= 0)
        return midge_rescale(value, multiplier);
    const int64_t halves = 2 * (int64_t)value * multiplier.mantissa >> (31 - multiplier.exponent);
    return (halves + 1) >> 1;
}

int32_t midge_lines_at(const midge_piecewise_linear *lines, int32_t element) {
    const int64_t value = (int64_t)element - lines->input_zero_point;
    const struct midge_slope slope = lines->slopes[value < 0];
    const int64_t result = rescale_to_64_bits(midge_saturate(value * slope.sign), slope.magnitude);
    return midge_clamp(midge_saturate(result + lines->output_zero_point), lines->min, lines->max);
}

static midge_status run_rescale(const midge_call *call) {
    const midge_rescale_params *params = call->params;
    const void *input = midge_call_operand(call, 0);
    void *output = midge_call_operand(call, 1);
    const size_t end = params->count;
    for (midge_batch at = midge_batch_from(0, end); at.count; at = midge_batch_after(at, end)) {
        int32_t values[MIDGE_BATCH];
        midge_batch_load(at, (midge_type)params->input_type, input, values);
        for (size_t i = 0; i < at.count; i++)
            values[i] = midge_lines_at(&params->lines, values[i]);
        midge_batch_store(at, (midge_type)params->output_type, output, values);
    }
    return MIDGE_OK;
}

static midge_status run_sigmoid_q16(const midge_call *call) {
    const midge_sigmoid_params params = *(const midge_sigmoid_params *)call->params;
    const int16_t *input = midge_call_operand(call, 0);
    int16_t *output = midge_call_operand(call, 1);
    const int64_t half = ((int64_t)1 << params.shift) / 2;
    for (size_t i = 0; i < params.count; i++) {
        const int32_t x =
            midge_saturate(((int64_t)input[i] * params.multiplier + half) >> params.shift);
        output[i] = params.is_tanh ? midge_tanh_q16(x) : midge_logistic_q16(x);
    }
    return MIDGE_OK;
}

float midge_quantized_sqrt(int32_t value, float input_scale, float output_scale) {
    return floorf(sqrtf(input_scale * (float)MIDGE_MAX(value, 0)) / output_scale);
}

static midge_status run_sqrt_q16(const midge_call *call) {
    const midge_sqrt_params params = *(const midge_sqrt_params *)call->params;
    const int16_t *input = midge_call_operand(call, 0);
    int16_t *output = midge_call_operand(call, 1);
    for (size_t i = 0; i < params.count; i++) {
        const float root = midge_quantized_sqrt(input[i] - params.input_zero_point,
                                                params.input_scale, params.output_scale);
        output[i] = midge_q16_store_float(root, (midge_q16){0, INT16_MIN, INT16_MAX});
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_lookup = {.run = run_lookup, .name = "lookup", .operand_count = 3};
const midge_step_kind midge_step_lookup_q16 = {
    .run = run_lookup_q16, .name = "lookup_q16", .operand_count = 3};
const midge_step_kind midge_step_rescale = {
    .run = run_rescale, .name = "rescale", .operand_count = 2};
const midge_step_kind midge_step_sigmoid_q16 = {
    .run = run_sigmoid_q16, .name = "sigmoid_q16", .operand_count = 2};
const midge_step_kind midge_step_sqrt_q16 = {
    .run = run_sqrt_q16, .name = "sqrt_q16", .operand_count = 2};
