// The arithmetic of the LSTM with int8 products. It normalises and activates in floating point,
// with only those operations that give the same bits on every machine.

#include <math.h>
#include <string.h>

#include "numeric/portable_math.h"
#include "numeric/round.h"
#include "steps/recurrent/lstm_integer.h"

static const midge_q16 all_of_int16 = {0, INT16_MIN, INT16_MAX};

static void normalize_narrow(const int16_t *weights, const int32_t *bias, float scale,
                             int16_t *values, int32_t count) {
    float sum = 0.0f;
    float squares = 0.0f;
    for (int32_t i = 0; i < count; i++) {
        sum += (float)values[i];
        squares += (float)values[i] * (float)values[i];
    }
    const float mean = sum / (float)count;
    const float variance = squares / (float)count - mean * mean;
    const float factor = 1.0f / sqrtf(variance > 0.0f ? variance : 1e-8f);
    for (int32_t i = 0; i < count; i++) {
        const float weighted = ((float)values[i] - mean) * factor * (float)weights[i] * scale;
        const float real = weighted + (float)bias[i] * (scale * 0x1p-10f);
        values[i] = midge_q16_store_float(midge_roundf(real * 0x1p12f), all_of_int16);
    }
}

static void add_products(const midge_integer_lstm *self, midge_multiplier to_int8,
                         midge_narrow_product narrow, int16_t *sums) {
    const int32_t *products = self->products;
    for (int32_t i = 0; i < self->params->sequence.units; i++) {
        const uint8_t element = midge_q8_store(midge_rescale(products[i], to_int8), narrow.format);
        const int64_t term = midge_rescale(midge_q8_load(element, narrow.format), narrow.to_sum);
        sums[i] = midge_saturate_int16(sums[i] + term);
    }
}

static void sum_gate_narrow(const midge_integer_lstm *self, midge_gate gate, int16_t *sums) {
    const midge_time_step *time_step = self->time_step;
    const midge_lstm_narrow_params *params = time_step->call->params;
    const midge_lstm_integer_params *common = &params->common;
    memset(sums, 0, (size_t)common->sequence.units * sizeof *sums);
    midge_product_q8(midge_lstm_matrix(self, MIDGE_LSTM_WEIGHTS + gate), NULL, time_step->input,
                     common->input_zero_point, self->products);
    add_products(self, common->gates[gate].input, params->input[gate], sums);
    midge_product_q8(midge_lstm_matrix(self, MIDGE_LSTM_RECURRENT_WEIGHTS + gate), NULL,
                     self->state, common->state.zero_point, self->products);
    add_products(self, common->gates[gate].recurrent, params->recurrent[gate], sums);
    normalize_narrow(midge_time_step_operand(time_step, MIDGE_LSTM_NORMS + gate),
                     midge_time_step_operand(time_step, MIDGE_LSTM_BIASES + gate),
                     params->norm_scales[gate], sums, common->sequence.units);
}

static int16_t truncate_to_q15(float value) {
    return midge_saturate_int16((int32_t)(value * 0x1p15f));
}

static int16_t logistic_in_float(int16_t x) {
    return truncate_to_q15(1.0f / (1.0f + (float)midge_portable_exp(-x * 0x1p-12)));
}

static int16_t tanh_in_float(int16_t x, int32_t integer_bits) {
    return truncate_to_q15((float)midge_portable_tanh(x * (1 << integer_bits) * 0x1p-15));
}

static void set_state_narrow(const midge_integer_lstm *self, const int16_t *hidden) {
    const midge_lstm_integer_params *params = self->params;
    const int32_t *bias = midge_time_step_operand(self->time_step, MIDGE_LSTM_PROJECTION_BIAS);
    int64_t *products = self->products;
    int8_t *state = self->state;
    midge_product_q16(midge_lstm_matrix(self, MIDGE_LSTM_PROJECTION), NULL, hidden, 0, products);
    for (int32_t i = 0; i < params->sequence.outputs; i++) {
        const int64_t sum = products[i] + (bias ? bias[i] : 0);
        state[i] =
            (int8_t)midge_q16_store(midge_rescale_wide(sum, params->to_output), params->state);
    }
}

static void advance_lstm_narrow(const midge_time_step *time_step) {
    static const midge_lstm_arithmetic arithmetic = {
        sizeof(int8_t), sum_gate_narrow, logistic_in_float, tanh_in_float, set_state_narrow};
    midge_advance_integer_lstm(time_step, &arithmetic);
}

static midge_status run_lstm_narrow(const midge_call *call) {
    return midge_run_sequence(call, sizeof(int8_t), advance_lstm_narrow);
}

const midge_step_kind midge_step_lstm_narrow = {run_lstm_narrow, "lstm_narrow",
                                                MIDGE_LSTM_OPERANDS};
