#include <string.h>

#include "kernels/mcu/arrays.h"
#include "kernels/mcu/scalar.h"
#include "steps/mcu/recurrent.h"

// One time step.
typedef struct {
    const midge_time_step *time_step;
    const midge_lstm_integer_params *params;
    uint32_t cells;
    void *state;
    int16_t *cell;
    int16_t *gates[MIDGE_GATES];
} lstm_step;

static MIDGE_ALWAYS_INLINE lstm_step start_lstm_step(const midge_time_step *time_step,
                                                     size_t element_size) {
    const size_t cells = (size_t)time_step->sequence->units;
    int16_t *gates = midge_time_step_operand(time_step, MIDGE_SEQUENCE_SCRATCH);
    return (lstm_step){
        time_step,
        time_step->call->params,
        (uint32_t)cells,
        midge_time_step_state(time_step, MIDGE_LSTM_STATE, cells * element_size),
        midge_time_step_state(time_step, MIDGE_LSTM_CELL, cells * sizeof(int16_t)),
        {gates, gates + cells, gates + 2 * cells, gates + 3 * cells},
    };
}

// The weights of a gate, for the input or for the state.
static MIDGE_ALWAYS_INLINE midge_mcu_matrix gate_matrix(const lstm_step *self, uint32_t first,
                                                        midge_gate gate) {
    const uint32_t columns =
        first == MIDGE_LSTM_WEIGHTS ? (uint32_t)self->params->sequence.inputs : self->cells;
    return (midge_mcu_matrix){midge_time_step_operand(self->time_step, first + gate), self->cells,
                              columns, columns};
}

static void update_cell_from_gates(const lstm_step *self) {
    const midge_mcu_cell_update update = {
        self->gates[MIDGE_GATE_INPUT],
        self->gates[MIDGE_GATE_FORGET],
        self->gates[MIDGE_GATE_CANDIDATE],
        self->params->to_kept,
        self->params->to_added,
        self->params->cell,
    };
    midge_mcu_update_cell(&update, self->cells, self->cell);
}

// int8 --------------------------------------------------------------------------------------------

static void compute_gate_q8(const lstm_step *self, midge_gate gate) {
    const midge_lstm_integer_params *params = self->params;
    const midge_mcu_matrix weights = gate_matrix(self, MIDGE_LSTM_WEIGHTS, gate);
    const midge_mcu_matrix recurrent = gate_matrix(self, MIDGE_LSTM_RECURRENT_WEIGHTS, gate);
    int32_t *from_input = (int32_t *)(void *)(self->gates[MIDGE_GATE_OUTPUT] + self->cells);
    int32_t *from_state = from_input + self->cells;
    int16_t *values = self->gates[gate];
    midge_mcu_sum_rows_q8(&weights, self->time_step->input, params->input_zero_point,
                          midge_time_step_operand(self->time_step, MIDGE_LSTM_BIASES + gate),
                          from_input);
    midge_mcu_sum_rows_q8(&recurrent, self->state, params->state.zero_point, NULL, from_state);
    midge_mcu_sum_gate(from_input, params->gates[gate].input, from_state,
                       params->gates[gate].recurrent, self->cells, values);
    if (gate == MIDGE_GATE_CANDIDATE)
        midge_mcu_tanh(values, MIDGE_GATE_BITS, self->cells, values);
    else
        midge_mcu_logistic(values, self->cells);
}

static void advance_mcu_lstm(const midge_time_step *time_step) {
    const lstm_step self = start_lstm_step(time_step, sizeof(int8_t));
    const bool is_coupled = midge_lstm_is_coupled(time_step);
    for (midge_gate gate = is_coupled ? MIDGE_GATE_FORGET : 0; gate < MIDGE_GATES; gate++)
        compute_gate_q8(&self, gate);
    int16_t *spare = self.gates[MIDGE_GATE_INPUT];
    for (uint32_t i = 0; is_coupled && i < self.cells; i++)
        spare[i] = (int16_t)(INT16_MAX - self.gates[MIDGE_GATE_FORGET][i]);
    update_cell_from_gates(&self);

    midge_mcu_tanh(self.cell, self.params->cell_bits, self.cells, spare);
    midge_mcu_multiply_q16(self.gates[MIDGE_GATE_OUTPUT], self.params->to_hidden,
                           self.params->hidden, self.cells, spare);
    int8_t *state = self.state, *output = time_step->output;
    for (const int16_t *end = spare + self.cells; spare != end; spare++)
        *state++ = *output++ = (int8_t)*spare;
}

// int16 -------------------------------------------------------------------------------------------

static int32_t rescale_to_gate(int64_t sum, int64_t bias, midge_multiplier multiplier) {
    const int64_t total = (int64_t)((uint64_t)sum + (uint64_t)bias);
    return scalar_saturate_int16(total == (int32_t)total && multiplier.exponent < -1
                                     ? scalar_shrink_wide((int32_t)total, multiplier)
                                     : midge_rescale_wide(midge_add_bias(sum, bias), multiplier));
}

// Adds the rescaled product of a matrix and a vector to a gate.
static void add_to_gate(midge_mcu_matrix matrix, const int16_t *vector, const int64_t *bias,
                        midge_multiplier multiplier, int16_t *gate) {
    for (uint32_t first = 0, rows = matrix.rows; first < rows; first += matrix.rows) {
        int64_t sums[MIDGE_MCU_Q16_BLOCK];
        matrix.rows = MIDGE_MIN(rows - first, MIDGE_MCU_Q16_BLOCK);
        midge_mcu_sum_long_rows_q16(matrix, vector, sums);
        matrix.values += matrix.rows * matrix.stride;
        for (uint32_t i = 0; i < matrix.rows; i++, gate++)
            *gate = (int16_t)scalar_saturate_int16(
                *gate + rescale_to_gate(sums[i], bias ? bias[first + i] : 0, multiplier));
    }
}

static void compute_gate_q16(const lstm_step *self, midge_gate gate) {
    const midge_gate_multipliers *multipliers = &self->params->gates[gate];
    int16_t *values = self->gates[gate];
    memset(values, 0, self->cells * sizeof *values);
    add_to_gate(gate_matrix(self, MIDGE_LSTM_WEIGHTS, gate), self->time_step->input,
                midge_time_step_operand(self->time_step, MIDGE_LSTM_BIASES + gate),
                multipliers->input, values);
    add_to_gate(gate_matrix(self, MIDGE_LSTM_RECURRENT_WEIGHTS, gate), self->state, NULL,
                multipliers->recurrent, values);
    for (uint32_t i = 0; i < self->cells; i++)
        values[i] = gate == MIDGE_GATE_CANDIDATE ? midge_tanh_by_table(values[i], MIDGE_GATE_BITS)
                                                 : midge_logistic_by_table(values[i]);
}

static void advance_mcu_lstm_q16(const midge_time_step *time_step) {
    const lstm_step self = start_lstm_step(time_step, sizeof(int16_t));
    for (midge_gate gate = 0; gate < MIDGE_GATES; gate++)
        compute_gate_q16(&self, gate);
    update_cell_from_gates(&self);

    int16_t *state = self.state;
    for (uint32_t i = 0; i < self.cells; i++)
        state[i] = midge_tanh_by_table(self.cell[i], self.params->cell_bits);
    midge_mcu_multiply_q16(self.gates[MIDGE_GATE_OUTPUT], self.params->to_hidden,
                           self.params->hidden, self.cells, state);
    memcpy(time_step->output, state, self.cells * sizeof *state);
}

static midge_status run_mcu_lstm(const midge_call *call) {
    return midge_run_sequence(call, sizeof(int8_t), advance_mcu_lstm);
}

static midge_status run_mcu_lstm_q16(const midge_call *call) {
    return midge_run_sequence(call, sizeof(int16_t), advance_mcu_lstm_q16);
}

// They leave out the operands after the cell.
const midge_step_kind midge_step_mcu_lstm = {run_mcu_lstm, "mcu_lstm", MIDGE_LSTM_NORMS};
const midge_step_kind midge_step_mcu_lstm_q16 = {run_mcu_lstm_q16, "mcu_lstm_q16",
                                                 MIDGE_LSTM_NORMS};
