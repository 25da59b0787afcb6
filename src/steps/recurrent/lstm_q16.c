// The arithmetic of the LSTM with int16 activations.

#include <string.h>

#include "steps/recurrent/lstm_integer.h"

static void sum_gate_q16(const midge_integer_lstm *self, midge_gate gate, int16_t *sums) {
    const midge_lstm_integer_params *params = self->params;
    const midge_gate_multipliers *multipliers = &params->gates[gate];
    int64_t *products = self->products;

    midge_product_q16(midge_lstm_matrix(self, MIDGE_LSTM_WEIGHTS + gate),
                      midge_time_step_operand(self->time_step, MIDGE_LSTM_BIASES + gate),
                      self->time_step->input, params->input_zero_point, products);
    for (int32_t i = 0; i < params->sequence.units; i++)
        sums[i] = midge_saturate_int16(midge_rescale_wide(products[i], multipliers->input));
    midge_product_q16(midge_lstm_matrix(self, MIDGE_LSTM_RECURRENT_WEIGHTS + gate), NULL,
                      self->state, params->state.zero_point, products);
    for (int32_t i = 0; i < params->sequence.units; i++) {
        const int32_t recurrent = midge_rescale_wide(products[i], multipliers->recurrent);
        sums[i] = midge_saturate_int16(sums[i] + midge_saturate_int16(recurrent));
    }
}

static void set_state_q16(const midge_integer_lstm *self, const int16_t *hidden) {
    memcpy(self->state, hidden, (size_t)self->params->sequence.units * sizeof *hidden);
}

static void advance_lstm_q16(const midge_time_step *time_step) {
    static const midge_lstm_arithmetic arithmetic = {
        sizeof(int16_t), sum_gate_q16, midge_logistic_by_table, midge_tanh_by_table, set_state_q16};
    midge_advance_integer_lstm(time_step, &arithmetic);
}

static midge_status run_lstm_q16(const midge_call *call) {
    return midge_run_sequence(call, sizeof(int16_t), advance_lstm_q16);
}

const midge_step_kind midge_step_lstm_q16 = {run_lstm_q16, "lstm_q16", MIDGE_LSTM_OPERANDS};
