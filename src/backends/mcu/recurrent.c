// UNIDIRECTIONAL_SEQUENCE_LSTM and SVDF, on integers.

#include "steps/mcu/recurrent.h"
#include "backends/mcu/mcu.h"
#include "midge/operators.h"
#include "ops/recurrent/lstm.h"
#include "ops/recurrent/svdf.h"

// The most that `terms` products of int8 weights and inputs less their zero point can add up to.
static int64_t largest_sum(int64_t terms) {
    return terms * UINT8_MAX * -INT8_MIN;
}

// Whether a bias operand, which may be omitted, plus so many products always fits 32 bits.
static bool biased_sums_fit(const midge_node *node, uint32_t operand, int64_t terms) {
    const midge_tensor bias = midge_pass_tensor(node, node->options, operand);
    const int64_t room = INT32_MAX - largest_sum(terms);
    if (!midge_node_is_constant(node, &bias) || (bias.bytes && !bias.data))
        return false;
    for (size_t i = 0; i < bias.bytes / sizeof(int32_t); i++) {
        const int64_t value = midge_load_integer(MIDGE_INT32, bias.data, i);
        if (value > room || value < -room)
            return false;
    }
    return room >= 0;
}

// The kernels take no matrix without columns.
static bool has_inputs(midge_node *node) {
    return ((const midge_pass *)node->options)->sequence.inputs > 0;
}

static bool claims_lstm_q8(midge_node *node) {
    const midge_pass *pass = node->options;
    const int32_t terms = MIDGE_MAX(pass->sequence.inputs, pass->sequence.outputs);
    for (uint32_t gate = 0; gate < MIDGE_GATES; gate++) {
        if (!biased_sums_fit(node, MIDGE_LSTM_BIASES + gate, terms))
            return false;
    }
    const midge_tensor cell = midge_pass_tensor(node, pass, MIDGE_LSTM_CELL);
    int32_t cell_bits;
    return has_inputs(node) && !midge_pass_has_peepholes(node, pass) &&
           !midge_pass_normalizes(node, pass) && !midge_pass_projects(node, pass) &&
           midge_read_cell_bits(node, &cell, &cell_bits) == MIDGE_OK && cell_bits >= 0 &&
           cell_bits <= 6;
}

// The kernels take no zero point with int16.
static bool claims_lstm_q16(midge_node *node) {
    return has_inputs(node) && !midge_node_input(node, 0).zero_point &&
           !midge_pass_tensor(node, node->options, MIDGE_LSTM_STATE).zero_point;
}

static midge_status lower_mcu_lstm_q8(midge_node *node) {
    return midge_emit_lstm_q8(node, &midge_step_mcu_lstm, MIDGE_MCU_LSTM_SCRATCH);
}

static midge_status lower_mcu_lstm_q16(midge_node *node) {
    return midge_emit_lstm_q16(node, &midge_step_mcu_lstm_q16, MIDGE_MCU_LSTM_SCRATCH);
}

static bool claims_svdf(midge_node *node) {
    const midge_sequence *sequence = &((const midge_pass *)node->options)->sequence;
    const midge_tensor time = midge_pass_tensor(node, node->options, MIDGE_SVDF_TIME_WEIGHTS);
    return has_inputs(node) && sequence->outputs > 0 &&
           largest_sum(sequence->inputs) <= INT32_MAX &&
           (time.type == MIDGE_INT16 ||
            biased_sums_fit(node, MIDGE_SVDF_BIAS, (int64_t)time.bytes / sequence->outputs));
}

static midge_status lower_mcu_svdf(midge_node *node) {
    return midge_emit_svdf_q8(node, &midge_step_mcu_svdf);
}

const midge_operator midge_op_unidirectional_sequence_lstm_mcu = {&midge_unidirectional_lstm_def,
                                                                  MIDGE_SET_I8,
                                                                  MIDGE_SET_I8,
                                                                  &midge_mcu_backend,
                                                                  claims_lstm_q8,
                                                                  lower_mcu_lstm_q8};
const midge_operator midge_op_unidirectional_sequence_lstm_q16_mcu = {
    &midge_unidirectional_lstm_def,
    MIDGE_SET_Q16,
    MIDGE_SET_I8,
    &midge_mcu_backend,
    claims_lstm_q16,
    lower_mcu_lstm_q16};
const midge_operator midge_op_svdf_mcu = {&midge_svdf_def,    MIDGE_SET_I8, MIDGE_SET_I8,
                                          &midge_mcu_backend, claims_svdf,  lower_mcu_svdf};
