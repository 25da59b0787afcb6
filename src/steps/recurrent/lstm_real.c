// The float and hybrid LSTM.

#include <string.h>

#include "steps/recurrent/lstm.h"
#include "steps/recurrent/real.h"

typedef struct lstm {
    const midge_time_step *time_step;
    const midge_lstm_real_params *params;
    const midge_real_loops *loops;
    float *state;
    float *cell;
    float *gates;
} lstm;

static float *sums_of(const lstm *self, midge_gate gate) {
    return self->gates + gate * (size_t)self->params->sequence.units;
}

static void add_diagonal(midge_real_weights weights, const float *vector, float *sums,
                         int32_t count) {
    for (int32_t i = 0; weights.elements && i < count; i++)
        sums[i] += midge_real_weight(weights, i) * vector[i];
}

static void normalize_real(const float *weights, const float *bias, float *values, int32_t count) {
    float sum = 0.0f;
    for (int32_t i = 0; i < count; i++)
        sum += values[i];
    const float mean = sum / (float)count;

    float squares = 0.0f;
    for (int32_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    const float factor = 1.0f / sqrtf(squares / (float)count + 1e-8f);
    for (int32_t i = 0; i < count; i++)
        values[i] = (values[i] - mean) * factor * weights[i] + bias[i];
}

// Computes the matrix products of all gates together, so a hybrid step quantises each vector only
// once.
static void multiply_gates(const lstm *self) {
    const midge_time_step *time_step = self->time_step;
    const midge_sequence *sequence = time_step->sequence;
    const int32_t cells = sequence->units;
    const bool normalizes = midge_lstm_normalizes(time_step);
    for (midge_gate gate = 0; gate < MIDGE_GATES; gate++)
        midge_start_sums(normalizes ? NULL
                                    : midge_time_step_operand(time_step, MIDGE_LSTM_BIASES + gate),
                         sums_of(self, gate), cells);

    const uint32_t all = (1 << MIDGE_GATES) - 1;
    const uint32_t full = all ^ self->params->diagonal_gates;
    midge_add_matrix_products(time_step, self->loops,
                              (midge_matrices){MIDGE_LSTM_WEIGHTS, all, cells, sequence->inputs},
                              time_step->input, self->gates);
    midge_add_matrix_products(
        time_step, self->loops,
        (midge_matrices){MIDGE_LSTM_AUXILIARY_WEIGHTS, all, cells, sequence->auxiliary_inputs},
        time_step->auxiliary, self->gates);
    midge_add_matrix_products(
        time_step, self->loops,
        (midge_matrices){MIDGE_LSTM_RECURRENT_WEIGHTS, full, cells, sequence->outputs}, self->state,
        self->gates);
}

static const float *finish_gate(const lstm *self, midge_gate gate) {
    const midge_time_step *time_step = self->time_step;
    const midge_sequence *sequence = time_step->sequence;
    const int32_t cells = sequence->units;
    const float *bias = midge_time_step_operand(time_step, MIDGE_LSTM_BIASES + gate);
    const float *norm = midge_time_step_operand(time_step, MIDGE_LSTM_NORMS + gate);
    const float *recurrent =
        midge_time_step_operand(time_step, MIDGE_LSTM_RECURRENT_WEIGHTS + gate);
    float *sums = sums_of(self, gate);

    if (self->params->diagonal_gates >> gate & 1)
        add_diagonal((midge_real_weights){recurrent, NULL}, self->state, sums, cells);
    if (gate != MIDGE_GATE_CANDIDATE)
        add_diagonal(midge_real_weights_of(time_step, midge_peephole_of(gate)), self->cell, sums,
                     cells);
    if (norm)
        normalize_real(norm, bias, sums, cells);

    if (gate == MIDGE_GATE_CANDIDATE)
        midge_activate(time_step, self->loops, sums, cells);
    else
        self->loops->activate_gate(time_step, MIDGE_GATE_LOGISTIC, sums, cells);
    return sums;
}

static void update_cell(const lstm *self) {
    const bool is_coupled = midge_lstm_is_coupled(self->time_step);
    const float *input = is_coupled ? NULL : finish_gate(self, MIDGE_GATE_INPUT);
    const float *forget = finish_gate(self, MIDGE_GATE_FORGET);
    const float *candidate = finish_gate(self, MIDGE_GATE_CANDIDATE);
    for (int32_t i = 0; i < self->params->sequence.units; i++) {
        const float added = (is_coupled ? 1.0f - forget[i] : input[i]) * candidate[i];
        self->cell[i] =
            midge_range_clamp(forget[i] * self->cell[i] + added, self->params->cell_range);
    }
}

static void update_state(const lstm *self) {
    const midge_time_step *time_step = self->time_step;
    const midge_sequence *sequence = time_step->sequence;
    const float *gate = finish_gate(self, MIDGE_GATE_OUTPUT);
    const bool projects = midge_time_step_operand(time_step, MIDGE_LSTM_PROJECTION) != NULL;
    float *hidden = projects ? self->gates : self->state;
    memcpy(hidden, self->cell, (size_t)sequence->units * sizeof *hidden);
    midge_activate(time_step, self->loops, hidden, sequence->units);
    for (int32_t i = 0; i < sequence->units; i++)
        hidden[i] *= gate[i];
    if (!projects)
        return;

    midge_start_sums(midge_time_step_operand(time_step, MIDGE_LSTM_PROJECTION_BIAS), self->state,
                     sequence->outputs);
    midge_add_matrix_products(
        time_step, self->loops,
        midge_one_matrix(MIDGE_LSTM_PROJECTION, sequence->outputs, sequence->units), hidden,
        self->state);
    for (int32_t i = 0; i < sequence->outputs; i++)
        self->state[i] = midge_range_clamp(self->state[i], self->params->projection_range);
}

void midge_advance_lstm(const midge_time_step *time_step, const midge_real_loops *loops) {
    const size_t state_bytes = (size_t)time_step->sequence->outputs * sizeof(float);
    const size_t cell_bytes = (size_t)time_step->sequence->units * sizeof(float);
    const lstm self = {
        .time_step = time_step,
        .params = time_step->call->params,
        .loops = loops,
        .state = midge_time_step_state(time_step, MIDGE_LSTM_STATE, state_bytes),
        .cell = midge_time_step_state(time_step, MIDGE_LSTM_CELL, cell_bytes),
        .gates = midge_time_step_operand(time_step, MIDGE_SEQUENCE_SCRATCH),
    };
    multiply_gates(&self);
    update_cell(&self);
    update_state(&self);
    memcpy(time_step->output, self.state, state_bytes);
}

static void advance_lstm_f32(const midge_time_step *time_step) {
    midge_advance_lstm(time_step, &midge_f32_loops);
}

static void advance_lstm_hybrid(const midge_time_step *time_step) {
    midge_advance_lstm(time_step, &midge_hybrid_loops);
}

static midge_status run_lstm_f32(const midge_call *call) {
    return midge_run_sequence(call, sizeof(float), advance_lstm_f32);
}

static midge_status run_lstm_hybrid(const midge_call *call) {
    return midge_run_sequence(call, sizeof(float), advance_lstm_hybrid);
}

const midge_step_kind midge_step_lstm_f32 = {run_lstm_f32, "lstm_f32", MIDGE_LSTM_OPERANDS};
const midge_step_kind midge_step_lstm_hybrid = {run_lstm_hybrid, "lstm_hybrid",
                                                MIDGE_LSTM_OPERANDS};
