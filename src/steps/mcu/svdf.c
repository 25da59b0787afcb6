#include <string.h>

#include "kernels/mcu/scalar.h"
#include "steps/mcu/recurrent.h"
#include "steps/mcu/steps.h"

// Shifts out each filter's oldest feature. Many C libraries' memmove would take a byte at a time.
static void shift_state(int8_t *state, size_t bytes, size_t element_size) {
    int8_t *end = state + bytes - element_size;
    for (uint32_t words[2]; (size_t)(end - state) >= sizeof words; state += sizeof words) {
        memcpy(&words[0], state + element_size, sizeof words[0]);
        memcpy(&words[1], state + element_size + sizeof words[0], sizeof words[1]);
        memcpy(state, &words[0], sizeof words[0]);
        memcpy(state + sizeof words[0], &words[1], sizeof words[1]);
    }
    memmove(state, state + element_size, (size_t)(end - state));
}

static void remember_features(const midge_svdf_params *params, const int32_t *sums, void *state) {
    const midge_multiplier multiplier = params->to_state;
    const size_t memory = (size_t)params->memory, end = (size_t)params->sequence.units * memory;
    const int8_t zero_point = params->state_zero_point;
    if (params->state_size == sizeof(int16_t)) {
        for (size_t i = memory - 1; i < end; i += memory)
            ((int16_t *)state)[i] =
                (int16_t)scalar_saturate_int16(scalar_rescale(*sums++, multiplier));
    } else {
        for (size_t i = memory - 1; i < end; i += memory)
            ((int8_t *)state)[i] = (int8_t)scalar_saturate_int8(
                scalar_saturate_int8(scalar_rescale(*sums++, multiplier)) + zero_point);
    }
}

static void recall_from_int8(const midge_svdf_params *params, const midge_mcu_matrix *weights,
                             const int8_t *state, const int32_t *bias, int32_t *sums,
                             int8_t *output) {
    const int8_t exponent = (int8_t)params->to_output.exponent;
    const midge_mcu_weights numbers = {
        .mantissas = &params->to_output.mantissa,
        .exponents = &exponent,
        .output_zero_point = midge_q8_signed_zero_point(params->output),
        .shares_multiplier = true,
    };
    midge_mcu_sum_row_pairs(weights, state, params->state_zero_point, bias, sums);
    midge_mcu_finish_q8(&numbers, 0, weights->rows, sums, output);
    midge_mcu_clamp(output, weights->rows, params->output.min + INT8_MIN,
                    params->output.max + INT8_MIN);
}

static void recall_from_int16(const midge_svdf_params *params, const int16_t *weights,
                              const int16_t *state, const int32_t *bias, uint8_t *output) {
    const size_t span = (size_t)params->rank * (size_t)params->memory;
    for (int32_t unit = 0; unit < params->sequence.outputs; unit++) {
        const int64_t sum = (bias ? bias[unit] : 0) + midge_mcu_dot_q16(weights, state, span);
        output[unit] =
            midge_q8_store(sum == (int32_t)sum ? scalar_rescale((int32_t)sum, params->to_output)
                                               : midge_rescale_sum(sum, params->to_output),
                           params->output);
        weights += span;
        state += span;
    }
}

static void advance_mcu_svdf(const midge_time_step *time_step) {
    const midge_svdf_params *params = time_step->call->params;
    const uint32_t filters = (uint32_t)params->sequence.units;
    const uint32_t inputs = (uint32_t)params->sequence.inputs;
    const midge_mcu_matrix features = {
        midge_time_step_operand(time_step, MIDGE_SVDF_FEATURE_WEIGHTS), filters, inputs, inputs};
    int32_t *sums = midge_time_step_operand(time_step, MIDGE_SEQUENCE_SCRATCH);
    midge_mcu_sum_rows_q8(&features, time_step->input, params->input_zero_point, NULL, sums);

    const size_t bytes = (size_t)filters * (size_t)params->memory * params->state_size;
    void *state = midge_time_step_state(time_step, MIDGE_SVDF_STATE, bytes);
    shift_state(state, bytes, params->state_size);
    remember_features(params, sums, state);

    const void *weights = midge_time_step_operand(time_step, MIDGE_SVDF_TIME_WEIGHTS);
    const int32_t *bias = midge_time_step_operand(time_step, MIDGE_SVDF_BIAS);
    const uint32_t span = (uint32_t)(params->rank * params->memory);
    const midge_mcu_matrix times = {weights, (uint32_t)params->sequence.outputs, span, span};
    if (params->state_size == sizeof(int16_t))
        recall_from_int16(params, weights, state, bias, time_step->output);
    else
        recall_from_int8(params, &times, state, bias, sums, time_step->output);
}

static midge_status run_mcu_svdf(const midge_call *call) {
    return midge_run_sequence(call, sizeof(int8_t), advance_mcu_svdf);
}

const midge_step_kind midge_step_mcu_svdf = {run_mcu_svdf, "mcu_svdf", MIDGE_SVDF_OPERANDS};
