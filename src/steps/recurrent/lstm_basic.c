#include "steps/recurrent/lstm_basic.h"

#include <string.h>

#include "numeric/activation_q16.h"
#include "steps/recurrent/lstm.h"
#include "steps/recurrent/matrix.h"
#include "steps/recurrent/real.h"

enum { INPUT, CANDIDATE, FORGET, OUTPUT, GATES };

static void *batch_row(const midge_call *call, size_t position, size_t batch, size_t bytes) {
    return (uint8_t *)midge_call_operand(call, position) + batch * bytes;
}

static const void *join_input_and_state(const midge_call *call, size_t batch, size_t element_size) {
    const midge_lstm_basic_params *params = call->params;
    const size_t input_bytes = (size_t)params->inputs * element_size;
    const size_t state_bytes = (size_t)params->cells * element_size;
    uint8_t *joined = batch_row(call, MIDGE_BASIC_JOINED, batch, input_bytes + state_bytes);
    memcpy(joined, batch_row(call, MIDGE_BASIC_INPUT, batch, input_bytes), input_bytes);
    memcpy(joined + input_bytes, batch_row(call, MIDGE_BASIC_STATE, batch, state_bytes),
           state_bytes);
    return joined;
}

static midge_matrix matrix_of(const midge_call *call) {
    const midge_lstm_basic_params *params = call->params;
    return (midge_matrix){midge_call_operand(call, MIDGE_BASIC_WEIGHTS), GATES * params->cells,
                          params->inputs + params->cells};
}

static midge_status run_basic_lstm_f32(const midge_call *call) {
    const midge_lstm_basic_params *params = call->params;
    const size_t cells = (size_t)params->cells;
    const midge_matrix matrix = matrix_of(call);
    const float *cell = midge_call_operand(call, MIDGE_BASIC_CELL);
    float *new_cell = midge_call_operand(call, MIDGE_BASIC_NEW_CELL);
    float *new_state = midge_call_operand(call, MIDGE_BASIC_NEW_STATE);

    for (size_t batch = 0; batch < (size_t)params->batches && midge_should_continue(call);
         batch++) {
        float *gates = batch_row(call, MIDGE_BASIC_GATES, batch, GATES * cells * sizeof(float));
        midge_start_sums(midge_call_operand(call, MIDGE_BASIC_BIAS), gates, matrix.rows);
        midge_add_product_f32(matrix, join_input_and_state(call, batch, sizeof(float)), gates);
        for (size_t i = 0; i < cells; i++, gates++, new_cell++) {
            *new_cell = midge_real_logistic(gates[FORGET * cells]) * *cell++ +
                        midge_real_logistic(gates[INPUT * cells]) * tanhf(gates[CANDIDATE * cells]);
            *new_state++ = midge_real_logistic(gates[OUTPUT * cells]) * tanhf(*new_cell);
        }
    }
    return MIDGE_OK;
}

static int32_t gated(int16_t gate, int16_t value) {
    return midge_multiply_q15(midge_logistic_series_q16(gate), value);
}

static midge_status run_basic_lstm_q8(const midge_call *call) {
    const midge_q8 unit_range = {.zero_point = 128, .max = UINT8_MAX};
    const midge_lstm_basic_params *params = call->params;
    const size_t cells = (size_t)params->cells;
    const midge_matrix matrix = matrix_of(call);
    int32_t *sums = midge_call_operand(call, MIDGE_BASIC_SCRATCH);
    const int16_t *cell = midge_call_operand(call, MIDGE_BASIC_CELL);
    int16_t *new_cell = midge_call_operand(call, MIDGE_BASIC_NEW_CELL);
    uint8_t *new_state = midge_call_operand(call, MIDGE_BASIC_NEW_STATE);

    for (size_t batch = 0; batch < (size_t)params->batches && midge_should_continue(call);
         batch++) {
        int16_t *gates = batch_row(call, MIDGE_BASIC_GATES, batch, GATES * cells * sizeof(int16_t));
        midge_product_u8(
            matrix, params->weights_zero_point, midge_call_operand(call, MIDGE_BASIC_BIAS),
            join_input_and_state(call, batch, sizeof(uint8_t)), unit_range.zero_point, sums);
        for (int32_t i = 0; i < matrix.rows; i++)
            gates[i] = midge_saturate_int16(midge_rescale(sums[i], params->to_gates));

        for (size_t i = 0; i < cells; i++, gates++, new_cell++) {
            const int32_t added =
                gated(gates[INPUT * cells],
                      midge_tanh_series_q16(gates[CANDIDATE * cells], MIDGE_GATE_BITS));
            *new_cell =
                midge_saturate_int16(gated(gates[FORGET * cells], *cell++) +
                                     midge_shift_right_rounding(added, MIDGE_BASIC_CELL_BITS));

            const int16_t as_gate =
                midge_saturate_int16(*new_cell * (1 << (MIDGE_BASIC_CELL_BITS - MIDGE_GATE_BITS)));
            const int32_t hidden =
                gated(gates[OUTPUT * cells], midge_tanh_series_q16(as_gate, MIDGE_GATE_BITS));
            *new_state++ = midge_q8_store(midge_shift_right_rounding(hidden, 8), unit_range);
        }
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_lstm_basic_f32 = {run_basic_lstm_f32, "lstm_basic_f32",
                                                   MIDGE_BASIC_OPERANDS};
const midge_step_kind midge_step_lstm_basic_q8 = {run_basic_lstm_q8, "lstm_basic_q8",
                                                  MIDGE_BASIC_OPERANDS};
