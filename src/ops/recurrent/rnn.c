// RNN, UNIDIRECTIONAL_SEQUENCE_RNN and BIDIRECTIONAL_SEQUENCE_RNN.

#include "steps/recurrent/rnn.h"
#include "ops/recurrent/pass.h"

static midge_status check_rnn(midge_node *node, midge_pass *pass) {
    midge_sequence *sequence = &pass->sequence;
    MIDGE_TRY(midge_read_extent(node, pass, MIDGE_RNN_WEIGHTS, 0, &sequence->units));
    const int32_t units = sequence->outputs = sequence->units;
    const midge_type type = midge_node_input_type(node, 1);
    const bool has_auxiliary = midge_pass_has(node, pass, MIDGE_SEQUENCE_AUXILIARY);

    MIDGE_TRY(midge_expect_operand(node, pass, MIDGE_RNN_WEIGHTS, type, units, sequence->inputs));
    MIDGE_TRY(midge_expect_operand(node, pass, MIDGE_RNN_RECURRENT_WEIGHTS, type, units, units));
    MIDGE_TRY(midge_expect_operand(node, pass, MIDGE_RNN_AUXILIARY_WEIGHTS,
                                   has_auxiliary ? type : MIDGE_TYPE_NONE, units,
                                   sequence->auxiliary_inputs));
    MIDGE_TRY(midge_expect_operand(node, pass, MIDGE_RNN_BIAS, MIDGE_FLOAT32, units, MIDGE_VECTOR));
    return midge_expect_state(node, pass, MIDGE_RNN_STATE, MIDGE_FLOAT32, units);
}

static midge_status prepare_rnn_time_step(midge_node *node) {
    static const midge_recurrent_form form = {
        .check = check_rnn,
        .rank = 2,
        .passes = {{{MIDGE_SEQUENCE_INPUT, 0, 5}}},
        .activation = TFL_RNN_OPTIONS_FUSED_ACTIVATION_FUNCTION,
        .asymmetric = TFL_RNN_OPTIONS_ASYMMETRIC_QUANTIZE_INPUTS,
    };
    return midge_prepare_passes(node, &form);
}

static midge_status prepare_unidirectional_rnn(midge_node *node) {
    static const midge_recurrent_form form = {
        .check = check_rnn,
        .rank = 3,
        .passes = {{{MIDGE_SEQUENCE_INPUT, 0, 5}}},
        .activation = TFL_SEQUENCE_RNN_OPTIONS_FUSED_ACTIVATION_FUNCTION,
        .asymmetric = TFL_SEQUENCE_RNN_OPTIONS_ASYMMETRIC_QUANTIZE_INPUTS,
        .time_major = TFL_SEQUENCE_RNN_OPTIONS_TIME_MAJOR,
    };
    return midge_prepare_passes(node, &form);
}

static midge_status prepare_bidirectional_rnn(midge_node *node) {
    static const midge_recurrent_form form = {
        .check = check_rnn,
        .rank = 3,
        .auxiliary_weights = 10,
        .passes = {{{MIDGE_SEQUENCE_INPUT, 0, 5},
                    {MIDGE_SEQUENCE_AUXILIARY, 9, 1},
                    {MIDGE_RNN_AUXILIARY_WEIGHTS, 10, 1}},
                   {{MIDGE_SEQUENCE_INPUT, 0, 1},
                    {MIDGE_RNN_WEIGHTS, 5, 4},
                    {MIDGE_SEQUENCE_AUXILIARY, 9, 1},
                    {MIDGE_RNN_AUXILIARY_WEIGHTS, 11, 1}}},
        .activation = TFL_BIDIRECTIONAL_SEQUENCE_RNN_OPTIONS_FUSED_ACTIVATION_FUNCTION,
        .asymmetric = TFL_BIDIRECTIONAL_SEQUENCE_RNN_OPTIONS_ASYMMETRIC_QUANTIZE_INPUTS,
        .time_major = TFL_BIDIRECTIONAL_SEQUENCE_RNN_OPTIONS_TIME_MAJOR,
        .merge_outputs = TFL_BIDIRECTIONAL_SEQUENCE_RNN_OPTIONS_MERGE_OUTPUTS,
    };
    return midge_prepare_passes(node, &form);
}

static midge_status lower_pass(midge_node *node, const midge_pass *pass,
                               const midge_step_kind *kind) {
    return midge_emit_pass(node, pass, kind, 0, &pass->sequence, sizeof pass->sequence);
}

static midge_status lower_rnn_f32(midge_node *node) {
    return midge_lower_passes(node, &midge_step_rnn_f32, lower_pass);
}

static midge_status lower_rnn_hybrid(midge_node *node) {
    return midge_lower_passes(node, &midge_step_rnn_hybrid, lower_pass);
}

// Limits of RNN, UNIDIRECTIONAL_SEQUENCE_RNN, BIDIRECTIONAL_SEQUENCE_RNN: hybrid weights have one
// scale for each tensor. The state fixes the batch size, unless an earlier node computes it.
static const midge_op_def rnn = {TFL_OP_RNN,
                                 {5, 5, 1},
                                 .has_effects = true,
                                 .options_size = sizeof(midge_pass),
                                 .prepare = prepare_rnn_time_step};
static const midge_op_def unidirectional_rnn = {TFL_OP_UNIDIRECTIONAL_SEQUENCE_RNN,
                                                {5, 5, 1},
                                                .has_effects = true,
                                                .options_size = sizeof(midge_pass),
                                                .prepare = prepare_unidirectional_rnn};
static const midge_op_def bidirectional_rnn = {TFL_OP_BIDIRECTIONAL_SEQUENCE_RNN,
                                               {9, 12, MIDGE_ANY_COUNT},
                                               .has_effects = true,
                                               .options_size = 2 * sizeof(midge_pass),
                                               .prepare = prepare_bidirectional_rnn};

const midge_operator midge_op_rnn_f32 = {&rnn, MIDGE_SET_F32, MIDGE_SET_F32,
                                         .lower = lower_rnn_f32};
const midge_operator midge_op_rnn_hybrid = {&rnn, MIDGE_SET_F32, MIDGE_SET_Q8,
                                            .lower = lower_rnn_hybrid};
const midge_operator midge_op_unidirectional_sequence_rnn_f32 = {
    &unidirectional_rnn, MIDGE_SET_F32, MIDGE_SET_F32, .lower = lower_rnn_f32};
const midge_operator midge_op_unidirectional_sequence_rnn_hybrid = {
    &unidirectional_rnn, MIDGE_SET_F32, MIDGE_SET_Q8, .lower = lower_rnn_hybrid};
const midge_operator midge_op_bidirectional_sequence_rnn_f32 = {
    &bidirectional_rnn, MIDGE_SET_F32, MIDGE_SET_F32, .lower = lower_rnn_f32};
const midge_operator midge_op_bidirectional_sequence_rnn_hybrid = {
    &bidirectional_rnn, MIDGE_SET_F32, MIDGE_SET_Q8, .lower = lower_rnn_hybrid};
