#include "steps/nn/softmax.h"

#include <math.h>

// float32 -----------------------------------------------------------------------------------------

static float greatest_f32(const float *input, int32_t count) {
    float max = -INFINITY;
    for (int32_t i = 0; i < count; i++)
        max = MIDGE_MAX(input[i], max);
    return max;
}

void midge_softmax_row(const float *input, int32_t count, float beta, float *output) {
    const float max = greatest_f32(input, count);
    float sum = 0.0f;
    for (int32_t i = 0; i < count; i++) {
        output[i] = expf(midge_below_greatest(input[i], max) * beta);
        sum += output[i];
    }
    for (int32_t i = 0; i < count; i++)
        output[i] /= sum;
}

static midge_status run_softmax_f32(const midge_call *call) {
    const midge_softmax_f32_params params = *(const midge_softmax_f32_params *)call->params;
    const float *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);

    for (int32_t row = 0; row < params.rows; row++, input += params.depth, output += params.depth)
        midge_softmax_row(input, params.depth, params.beta, output);
    return MIDGE_OK;
}

static midge_status run_log_softmax_f32(const midge_call *call) {
    const midge_softmax_f32_params params = *(const midge_softmax_f32_params *)call->params;
    const float *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);

    for (int32_t row = 0; row < params.rows; row++, input += params.depth, output += params.depth) {
        const float max = greatest_f32(input, params.depth);
        float sum = 0.0f;
        for (int32_t i = 0; i < params.depth; i++) {
            output[i] = midge_below_greatest(input[i], max) * params.beta;
            sum += expf(output[i]);
        }
        const float log_sum = logf(sum);
        for (int32_t i = 0; i < params.depth; i++)
            output[i] -= log_sum;
    }
    return MIDGE_OK;
}

// 8 bits ------------------------------------------------------------------------------------------

int32_t midge_softmax_weight(const midge_softmax_q8_params *params, int32_t distance) {
    return distance > params->radius ? 0
                                     : midge_exp_q31(midge_rescale(-distance, params->multiplier));
}

static int32_t weight_of(const midge_softmax_q8_params *params, const int32_t *weights,
                         uint8_t element, int32_t max) {
    const int32_t distance = max - midge_q8_load(element, params->input);
    return weights ? weights[distance] : midge_softmax_weight(params, distance);
}

typedef struct {
    int32_t max;
    uint64_t sum; // The sum of the weights. It is at least 1.0, the weight of the maximum.
} row_totals;

static row_totals totals_of(const midge_softmax_q8_params *params, const int32_t *weights,
                            const uint8_t *input) {
    row_totals totals = {INT32_MIN, 0};
    for (int32_t i = 0; i < params->depth; i++)
        totals.max = MIDGE_MAX(midge_q8_load(input[i], params->input), totals.max);
    for (int32_t i = 0; i < params->depth; i++)
        totals.sum += midge_softmax_term(weight_of(params, weights, input[i], totals.max));
    return totals;
}

void midge_softmax_from_q8(midge_softmax_q8_params params, const int32_t *weights,
                           const uint8_t *input, int32_t output_bits, void *output) {
    size_t at = 0;
    for (int32_t row = 0; row < params.rows; row++) {
        const row_totals totals = totals_of(&params, weights, input + at);
        const midge_multiplier multiplier = midge_softmax_multiplier(totals.sum, output_bits);
        for (int32_t i = 0; i < params.depth; i++, at++) {
            const int32_t share =
                midge_softmax_share(weight_of(&params, weights, input[at], totals.max), multiplier);
            if (output_bits == 8)
                ((uint8_t *)output)[at] = midge_q8_store(share, params.output);
            else
                ((int16_t *)output)[at] = (int16_t)MIDGE_MIN(share + INT16_MIN, INT16_MAX);
        }
    }
}

static midge_status softmax_from_q8(const midge_call *call, int32_t output_bits) {
    midge_softmax_from_q8(*(const midge_softmax_q8_params *)call->params, NULL,
                          midge_call_operand(call, 0), output_bits, midge_call_operand(call, 1));
    return MIDGE_OK;
}

static midge_status run_softmax_q8(const midge_call *call) {
    return softmax_from_q8(call, 8);
}

static midge_status run_softmax_q8_to_q16(const midge_call *call) {
    return softmax_from_q8(call, 16);
}

static midge_status run_log_softmax_q8(const midge_call *call) {
    const midge_softmax_q8_params params = *(const midge_softmax_q8_params *)call->params;
    const uint8_t *input = midge_call_operand(call, 0);
    uint8_t *output = midge_call_operand(call, 1);
    for (int32_t row = 0; row < params.rows; row++, input += params.depth, output += params.depth) {
        const row_totals totals = totals_of(&params, NULL, input);
        const int64_t log_sum = midge_log_q26(totals.sum);
        for (int32_t i = 0; i < params.depth; i++) {
            const int32_t difference = midge_q8_load(input[i], params.input) - totals.max;
            const int32_t log_share =
                difference < -params.radius
                    ? INT32_MIN
                    : midge_saturate(midge_rescale(difference, params.multiplier) - log_sum);
            output[i] =
                midge_q8_store(midge_shift_right_rounding(log_share, 26 - 4), params.output);
        }
    }
    return MIDGE_OK;
}

// 16 bits -----------------------------------------------------------------------------------------

static int16_t look_up(const midge_table_q16 *table, int32_t x) {
    return midge_table_q16_at(table, (int16_t)midge_clamp(x, INT16_MIN, INT16_MAX));
}

midge_softmax_reciprocal midge_softmax_reciprocal_q16(const midge_softmax_tables *tables,
                                                      uint64_t sum) {
    // sum = 2^top_bit * (1 + fraction / 2^16). The row's maximum alone adds over 2^14.
    const int32_t top_bit = 14 + midge_floor_log2(sum >> 14);
    const int32_t fraction = (int32_t)(((sum << 17 >> top_bit) + 1) / 2) - (1 << 16);
    // Products with the factor are under 2^30, so any shift from 31 on gives 0.
    return (midge_softmax_reciprocal){look_up(&tables->reciprocal, fraction + INT16_MIN),
                                      MIDGE_MIN(top_bit, 31)};
}

static midge_status run_softmax_q16(const midge_call *call) {
    const midge_softmax_q16_params params = *(const midge_softmax_q16_params *)call->params;
    const int16_t *input = midge_call_operand(call, 0);
    int16_t *output = midge_call_operand(call, 1);
    const midge_softmax_tables *tables = midge_call_operand(call, 2);
    for (int32_t row = 0; row < params.rows; row++, input += params.depth, output += params.depth) {
        int32_t max = INT16_MIN;
        for (int32_t i = 0; i < params.depth; i++)
            max = MIDGE_MAX(input[i], max);
        uint64_t sum = 0;
        for (int32_t i = 0; i < params.depth; i++) {
            output[i] =
                look_up(&tables->exp, midge_rescale(input[i] - max, params.multiplier) + INT16_MAX);
            sum += (uint64_t)output[i];
        }

        const midge_softmax_reciprocal reciprocal = midge_softmax_reciprocal_q16(tables, sum);
        for (int32_t i = 0; i < params.depth; i++) {
            const int32_t share =
                midge_shift_right_rounding(output[i] * reciprocal.factor, reciprocal.shift);
            output[i] = (int16_t)MIDGE_MIN(share, INT16_MAX);
        }
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_softmax_f32 = {
    .run = run_softmax_f32, .name = "softmax_f32", .operand_count = 2};
const midge_step_kind midge_step_softmax_q8 = {
    .run = run_softmax_q8, .name = "softmax_q8", .operand_count = 2};
const midge_step_kind midge_step_softmax_q8_to_q16 = {
    .run = run_softmax_q8_to_q16, .name = "softmax_q8_to_q16", .operand_count = 2};
const midge_step_kind midge_step_softmax_q16 = {
    .run = run_softmax_q16, .name = "softmax_q16", .operand_count = 3};
const midge_step_kind midge_step_log_softmax_f32 = {
    .run = run_log_softmax_f32, .name = "log_softmax_f32", .operand_count = 2};
const midge_step_kind midge_step_log_softmax_q8 = {
    .run = run_log_softmax_q8, .name = "log_softmax_q8", .operand_count = 2};
