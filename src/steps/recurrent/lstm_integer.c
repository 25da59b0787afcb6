#include "steps/recurrent/lstm_integer.h"

#include <string.h>

midge_matrix midge_lstm_matrix(const midge_integer_lstm *self, uint32_t position) {
    const midge_sequence *sequence = &self->params->sequence;
    const void *weights = midge_time_step_operand(self->time_step, position);
    if (position == MIDGE_LSTM_PROJECTION)
        return (midge_matrix){weights, sequence->outputs, sequence->units};
    const bool is_recurrent = position >= MIDGE_LSTM_RECURRENT_WEIGHTS;
    return (midge_matrix){weights, sequence->units,
                          is_recurrent ? sequence->outputs : sequence->inputs};
}

static int16_t *compute_gate(const midge_integer_lstm *self,
                             const midge_lstm_arithmetic *arithmetic, midge_gate gate) {
    const int32_t cells = self->params->sequence.units;
    int16_t *sums = self->gates + gate * (size_t)cells;
    arithmetic->sum_gate(self, gate, sums);
    if (gate == MIDGE_GATE_CANDIDATE) {
        for (int32_t i = 0; i < cells; i++)
            sums[i] = arithmetic->tanh(sums[i], MIDGE_GATE_BITS);
    } else {
        for (int32_t i = 0; i < cells; i++)
            sums[i] = arithmetic->logistic(sums[i]);
    }
    return sums;
}

static void update_integer_cell(const midge_integer_lstm *self,
                                const midge_lstm_arithmetic *arithmetic) {
    const midge_lstm_integer_params *params = self->params;
    const bool is_coupled = midge_lstm_is_coupled(self->time_step);
    const int16_t *input = is_coupled ? NULL : compute_gate(self, arithmetic, MIDGE_GATE_INPUT);
    const int16_t *forget = compute_gate(self, arithmetic, MIDGE_GATE_FORGET);
    const int16_t *candidate = compute_gate(self, arithmetic, MIDGE_GATE_CANDIDATE);
    for (int32_t i = 0; i < params->sequence.units; i++) {
        const int32_t share = is_coupled ? INT16_MAX - forget[i] : input[i];
        const int32_t kept = midge_rescale(forget[i] * self->cell[i], params->to_kept);
        const int32_t added = midge_rescale(share * candidate[i], params->to_added);
        self->cell[i] = midge_q16_store(kept + midge_saturate_int16(added), params->cell);
    }
}

static void update_integer_state(const midge_integer_lstm *self,
                                 const midge_lstm_arithmetic *arithmetic) {
    const midge_lstm_integer_params *params = self->params;
    int16_t *hidden = compute_gate(self, arithmetic, MIDGE_GATE_OUTPUT);
    for (int32_t i = 0; i < params->sequence.units; i++) {
        const int32_t product = hidden[i] * arithmetic->tanh(self->cell[i], params->cell_bits);
        hidden[i] = midge_q16_store(midge_rescale(product, params->to_hidden), params->hidden);
    }
    arithmetic->set_state(self, hidden);
}

void midge_advance_integer_lstm(const midge_time_step *time_step,
                                const midge_lstm_arithmetic *arithmetic) {
    const size_t cells = (size_t)time_step->sequence->units;
    const size_t state_bytes = (size_t)time_step->sequence->outputs * arithmetic->element_size;
    int16_t *scratch = midge_time_step_operand(time_step, MIDGE_SEQUENCE_SCRATCH);
    const midge_integer_lstm self = {
        .time_step = time_step,
        .params = time_step->call->params,
        .state = midge_time_step_state(time_step, MIDGE_LSTM_STATE, state_bytes),
        .cell = midge_time_step_state(time_step, MIDGE_LSTM_CELL, cells * sizeof(int16_t)),
        .gates = scratch,
        .products = scratch + MIDGE_GATES * cells,
    };
    update_integer_cell(&self, arithmetic);
    update_integer_state(&self, arithmetic);
    memcpy(time_step->output, self.state, state_bytes);
}
