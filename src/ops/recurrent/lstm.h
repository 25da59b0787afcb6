// The parts of the LSTM operators that have files of their own.

#ifndef MIDGE_OPS_RECURRENT_LSTM_H
#define MIDGE_OPS_RECURRENT_LSTM_H

#include "ops/recurrent/pass.h"

extern const midge_op_def midge_unidirectional_lstm_def;

static inline bool midge_pass_is_coupled(const midge_node *node, const midge_pass *pass) {
    return !midge_pass_has(node, pass, MIDGE_LSTM_WEIGHTS + MIDGE_GATE_INPUT);
}

static inline bool midge_pass_has_peepholes(const midge_node *node, const midge_pass *pass) {
    return midge_pass_has(node, pass, midge_peephole_of(MIDGE_GATE_OUTPUT));
}

static inline bool midge_pass_normalizes(const midge_node *node, const midge_pass *pass) {
    return midge_pass_has(node, pass, MIDGE_LSTM_NORMS + MIDGE_GATE_FORGET);
}

static inline bool midge_pass_projects(const midge_node *node, const midge_pass *pass) {
    return midge_pass_has(node, pass, MIDGE_LSTM_PROJECTION);
}

// Integer activations -----------------------------------------------------------------------------

// Whether an int8 node narrows its matrix products to int8. Such a node lists their scales among
// its 12 intermediates.
bool midge_lstm_is_narrow(const midge_node *node);

// The checks specific to integers. Call it once the operands' types and shapes have been checked.
midge_status midge_check_integer_lstm(midge_node *node, const midge_pass *pass);

// These emit a step with the parameters of midge_step_lstm_q8 or midge_step_lstm_q16. `scratch` is
// as for midge_emit_pass.
midge_status midge_emit_lstm_q8(midge_node *node, const midge_step_kind *kind, size_t scratch);
midge_status midge_emit_lstm_q16(midge_node *node, const midge_step_kind *kind, size_t scratch);

midge_status midge_lower_lstm_q8(midge_node *node);
midge_status midge_lower_lstm_q16(midge_node *node);
midge_status midge_lower_lstm_narrow(midge_node *node);

// The integer bits of an int16 cell, whose scale is a power of two.
midge_status midge_read_cell_bits(midge_node *node, const midge_tensor *cell, int32_t *bits);

// The basic kernel of LSTM ------------------------------------------------------------------------

midge_status midge_prepare_basic_lstm(midge_node *node);
midge_status midge_lower_basic_lstm_f32(midge_node *node);
midge_status midge_lower_basic_lstm_q8(midge_node *node);

#endif
