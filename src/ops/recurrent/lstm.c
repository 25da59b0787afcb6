// LSTM, UNIDIRECTIONAL_SEQUENCE_LSTM and BIDIRECTIONAL_SEQUENCE_LSTM.

#include "ops/recurrent/lstm.h"

#include <math.h>

// The weights input, whose type selects a registration. The input gate's weights come before it,
// but may be omitted.
enum { FORGET_WEIGHTS = 2 };

// Checks ------------------------------------------------------------------------------------------

// The expected types of a gate's operands. MIDGE_TYPE_NONE means that an operand must be omitted.
typedef struct {
    midge_type weights;
    midge_type auxiliary;
    midge_type peephole;
    midge_type norm;
    midge_type bias;
} gate_types;

static gate_types find_types(const midge_node *node, const midge_pass *pass) {
    const midge_type input = midge_node_input_type(node, 0);
    const midge_type weights = midge_node_input_type(node, FORGET_WEIGHTS);
    gate_types types = {weights, weights, weights, MIDGE_FLOAT32, MIDGE_FLOAT32};
    if (input != MIDGE_FLOAT32) {
        types.peephole = types.norm = MIDGE_INT16;
        types.bias = input == MIDGE_INT16 ? MIDGE_INT64 : MIDGE_INT32;
    }
    if (!midge_pass_has(node, pass, MIDGE_SEQUENCE_AUXILIARY))
        types.auxiliary = MIDGE_TYPE_NONE;
    if (!midge_pass_has_peepholes(node, pass))
        types.peephole = MIDGE_TYPE_NONE;
    if (!midge_pass_normalizes(node, pass))
        types.norm = MIDGE_TYPE_NONE;
    return types;
}

static bool is_diagonal(const midge_node *node, const midge_pass *pass, midge_gate gate) {
    const midge_tensor weights = midge_pass_tensor(node, pass, MIDGE_LSTM_RECURRENT_WEIGHTS + gate);
    return weights.shape.rank == 1 && midge_node_input_type(node, 0) == MIDGE_FLOAT32;
}

static midge_status check_gate(midge_node *node, const midge_pass *pass, midge_gate gate,
                               gate_types types) {
    const midge_sequence *sequence = &pass->sequence;
    const int32_t cells = sequence->units;
    const uint32_t recurrent = MIDGE_LSTM_RECURRENT_WEIGHTS + gate;
    MIDGE_TRY(midge_expect_operand(node, pass, MIDGE_LSTM_WEIGHTS + gate, types.weights, cells,
                                   sequence->inputs));
    MIDGE_TRY(midge_expect_operand(node, pass, MIDGE_LSTM_AUXILIARY_WEIGHTS + gate, types.auxiliary,
                                   cells, sequence->auxiliary_inputs));
    if (types.weights && is_diagonal(node, pass, gate) && sequence->outputs == cells)
        MIDGE_TRY(midge_expect_operand(node, pass, recurrent, MIDGE_FLOAT32, cells, MIDGE_VECTOR));
    else
        MIDGE_TRY(
            midge_expect_operand(node, pass, recurrent, types.weights, cells, sequence->outputs));
    if (gate != MIDGE_GATE_CANDIDATE)
        MIDGE_TRY(midge_expect_operand(node, pass, midge_peephole_of(gate), types.peephole, cells,
                                       MIDGE_VECTOR));
    MIDGE_TRY(
        midge_expect_operand(node, pass, MIDGE_LSTM_NORMS + gate, types.norm, cells, MIDGE_VECTOR));
    return midge_expect_operand(node, pass, MIDGE_LSTM_BIASES + gate, types.bias, cells,
                                MIDGE_VECTOR);
}

static midge_status check_projection(midge_node *node, midge_pass *pass, gate_types types) {
    midge_sequence *sequence = &pass->sequence;
    const bool projects = midge_pass_projects(node, pass);
    sequence->outputs = sequence->units;
    if (projects) {
        MIDGE_TRY(midge_read_extent(node, pass, MIDGE_LSTM_PROJECTION, 0, &sequence->outputs));
        MIDGE_TRY(midge_expect_operand(node, pass, MIDGE_LSTM_PROJECTION, types.weights,
                                       sequence->outputs, sequence->units));
    }
    const bool has_bias = projects && midge_pass_has(node, pass, MIDGE_LSTM_PROJECTION_BIAS);
    return midge_expect_operand(node, pass, MIDGE_LSTM_PROJECTION_BIAS,
                                has_bias ? types.bias : MIDGE_TYPE_NONE, sequence->outputs,
                                MIDGE_VECTOR);
}

static midge_status check_lstm(midge_node *node, midge_pass *pass) {
    midge_sequence *sequence = &pass->sequence;
    const midge_type type = midge_node_input_type(node, 0);
    const gate_types types = find_types(node, pass);
    MIDGE_TRY(
        midge_read_extent(node, pass, MIDGE_LSTM_WEIGHTS + MIDGE_GATE_FORGET, 0, &sequence->units));
    MIDGE_TRY(check_projection(node, pass, types));

    const bool is_coupled = midge_pass_is_coupled(node, pass);
    // For a coupled input gate, LiteRT ignores the peephole and the auxiliary weights, and requires
    // the gate's other inputs to be omitted.
    if (is_coupled) {
        pass->inputs[midge_peephole_of(MIDGE_GATE_INPUT)] = MIDGE_NO_INPUT;
        pass->inputs[MIDGE_LSTM_AUXILIARY_WEIGHTS + MIDGE_GATE_INPUT] = MIDGE_NO_INPUT;
    }
    MIDGE_TRY(check_gate(node, pass, MIDGE_GATE_INPUT,
                         is_coupled ? (gate_types){MIDGE_TYPE_NONE} : types));
    for (midge_gate gate = MIDGE_GATE_FORGET; gate < MIDGE_GATES; gate++)
        MIDGE_TRY(check_gate(node, pass, gate, types));

    const bool is_real = type == MIDGE_FLOAT32;
    MIDGE_TRY(midge_expect_state(node, pass, MIDGE_LSTM_STATE, type, sequence->outputs));
    MIDGE_TRY(midge_expect_state(node, pass, MIDGE_LSTM_CELL, is_real ? type : MIDGE_INT16,
                                 sequence->units));
    return is_real ? MIDGE_OK : midge_check_integer_lstm(node, pass);
}

// The operators' forms ----------------------------------------------------------------------------

static bool is_basic(const midge_node *node) {
    return midge_option(node, TFL_LSTM_OPTIONS_KERNEL_TYPE) == TFL_LSTM_KERNEL_TYPE_BASIC;
}

static midge_status prepare_lstm_time_step(midge_node *node) {
    static const midge_recurrent_form form = {
        .check = check_lstm,
        .rank = 2,
        .passes = {{{MIDGE_SEQUENCE_INPUT, 0, 24}}},
        .activation = TFL_LSTM_OPTIONS_FUSED_ACTIVATION_FUNCTION,
        .asymmetric = TFL_LSTM_OPTIONS_ASYMMETRIC_QUANTIZE_INPUTS,
        .cell_clip = TFL_LSTM_OPTIONS_CELL_CLIP,
        .projection_clip = TFL_LSTM_OPTIONS_PROJ_CLIP,
    };
    if (is_basic(node))
        return midge_prepare_basic_lstm(node);
    const int32_t kernel = midge_option(node, TFL_LSTM_OPTIONS_KERNEL_TYPE);
    if (kernel != TFL_LSTM_KERNEL_TYPE_FULL)
        return midge_unsupported(node, "has the kernel type %d, expected FULL or BASIC",
                                 (int)kernel);
    // The quantised registration accepts uint8 too, but only the basic kernel supports it.
    const midge_tensor ends[] = {midge_node_input(node, 0), midge_node_input(node, FORGET_WEIGHTS)};
    for (size_t i = 0; ends[0].type != MIDGE_FLOAT32 && i < MIDGE_COUNT(ends); i++) {
        if (ends[i].type == MIDGE_UINT8)
            return midge_expect_type(node, &ends[i], MIDGE_INT8);
    }
    return midge_prepare_passes(node, &form);
}

static midge_status prepare_unidirectional_lstm(midge_node *node) {
    static const midge_recurrent_form form = {
        .check = check_lstm,
        .rank = 3,
        .passes = {{{MIDGE_SEQUENCE_INPUT, 0, 24}}},
        .activation = TFL_UNIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_FUSED_ACTIVATION_FUNCTION,
        .asymmetric = TFL_UNIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_ASYMMETRIC_QUANTIZE_INPUTS,
        .time_major = TFL_UNIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_TIME_MAJOR,
        .cell_clip = TFL_UNIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_CELL_CLIP,
        .projection_clip = TFL_UNIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_PROJ_CLIP,
    };
    return midge_prepare_passes(node, &form);
}

static midge_status prepare_bidirectional_lstm(midge_node *node) {
    static const midge_recurrent_form form = {
        .check = check_lstm,
        .rank = 3,
        .auxiliary_weights = 41,
        .passes = {{{MIDGE_SEQUENCE_INPUT, 0, 18},
                    {MIDGE_LSTM_STATE, 35, 2},
                    {MIDGE_SEQUENCE_AUXILIARY, 39, 1},
                    {MIDGE_LSTM_AUXILIARY_WEIGHTS, 40, 4}},
                   {{MIDGE_SEQUENCE_INPUT, 0, 1},
                    {MIDGE_LSTM_WEIGHTS, 18, 17},
                    {MIDGE_LSTM_STATE, 37, 2},
                    {MIDGE_SEQUENCE_AUXILIARY, 39, 1},
                    {MIDGE_LSTM_AUXILIARY_WEIGHTS, 44, 4}}},
        .activation = TFL_BIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_FUSED_ACTIVATION_FUNCTION,
        .asymmetric = TFL_BIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_ASYMMETRIC_QUANTIZE_INPUTS,
        .time_major = TFL_BIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_TIME_MAJOR,
        .merge_outputs = TFL_BIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_MERGE_OUTPUTS,
        .cell_clip = TFL_BIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_CELL_CLIP,
        .projection_clip = TFL_BIDIRECTIONAL_SEQUENCE_LSTM_OPTIONS_PROJ_CLIP,
    };
    return midge_prepare_passes(node, &form);
}

// Lowering ----------------------------------------------------------------------------------------

static midge_range range_of_clip(float clip) {
    return clip > 0.0f ? (midge_range){-clip, clip} : (midge_range){-INFINITY, INFINITY};
}

static midge_status lower_lstm_real(midge_node *node, const midge_pass *pass,
                                    const midge_step_kind *kind) {
    midge_lstm_real_params params = {pass->sequence, range_of_clip(pass->cell_clip),
                                     range_of_clip(pass->projection_clip)};
    for (midge_gate gate = 0; gate < MIDGE_GATES; gate++)
        params.diagonal_gates |= (uint32_t)is_diagonal(node, pass, gate) << gate;
    return midge_emit_pass(node, pass, kind, MIDGE_LSTM_REAL_SCRATCH, &params, sizeof params);
}

static midge_status lower_lstm_f32(midge_node *node) {
    return midge_lower_passes(node, &midge_step_lstm_f32, lower_lstm_real);
}

static midge_status lower_lstm_hybrid(midge_node *node) {
    return midge_lower_passes(node, &midge_step_lstm_hybrid, lower_lstm_real);
}

static midge_status lower_time_step_f32(midge_node *node) {
    return is_basic(node) ? midge_lower_basic_lstm_f32(node) : lower_lstm_f32(node);
}

static midge_status lower_time_step_q8(midge_node *node) {
    if (is_basic(node))
        return midge_lower_basic_lstm_q8(node);
    return midge_lstm_is_narrow(node) ? midge_lower_lstm_narrow(node) : midge_lower_lstm_q8(node);
}

// Limits of LSTM, UNIDIRECTIONAL_SEQUENCE_LSTM, BIDIRECTIONAL_SEQUENCE_LSTM: weights have one scale
// for each tensor. The state fixes the batch size, unless an earlier node computes it. A quantised
// node has the activation TANH, and its output has the scale and zero point of its state.
//
// Limits of LSTM: the basic kernel is float32 or uint8, has the activation TANH and no clips, and
// carries its state over only if that is in variable tensors. With 12 intermediates, a node has a
// coupled input gate, normalisation and a projection, and no peepholes.
//
// Limits of UNIDIRECTIONAL_SEQUENCE_LSTM: int8 has LiteRT's rounding, which TFLite Micro's differs
// from. int16 has no coupled input gate, peepholes, normalisation or projection.
static const midge_op_def lstm_def = {TFL_OP_LSTM,
                                      {1, 24, MIDGE_ANY_COUNT},
                                      .is_costly = true,
                                      .weights_input = FORGET_WEIGHTS,
                                      .has_effects = true,
                                      .options_size = sizeof(midge_pass),
                                      .prepare = prepare_lstm_time_step};
const midge_op_def midge_unidirectional_lstm_def = {
    TFL_OP_UNIDIRECTIONAL_SEQUENCE_LSTM, {1, 24, 1},
    .weights_input = FORGET_WEIGHTS,     .has_effects = true,
    .options_size = sizeof(midge_pass),  .prepare = prepare_unidirectional_lstm};
static const midge_op_def bidirectional_lstm = {
    TFL_OP_BIDIRECTIONAL_SEQUENCE_LSTM,     {1, 48, MIDGE_ANY_COUNT},
    .weights_input = FORGET_WEIGHTS,        .has_effects = true,
    .options_size = 2 * sizeof(midge_pass), .prepare = prepare_bidirectional_lstm};

const midge_operator midge_op_lstm_f32 = {&lstm_def, MIDGE_SET_F32, MIDGE_SET_F32,
                                          .lower = lower_time_step_f32};
const midge_operator midge_op_lstm_hybrid = {&lstm_def, MIDGE_SET_F32, MIDGE_SET_Q8,
                                             .lower = lower_lstm_hybrid};
const midge_operator midge_op_lstm_q8 = {&lstm_def, MIDGE_SET_Q8, MIDGE_SET_Q8,
                                         .lower = lower_time_step_q8};
const midge_operator midge_op_unidirectional_sequence_lstm_f32 = {
    &midge_unidirectional_lstm_def, MIDGE_SET_F32, MIDGE_SET_F32, .lower = lower_lstm_f32};
const midge_operator midge_op_unidirectional_sequence_lstm_hybrid = {
    &midge_unidirectional_lstm_def, MIDGE_SET_F32, MIDGE_SET_Q8, .lower = lower_lstm_hybrid};
const midge_operator midge_op_unidirectional_sequence_lstm_q8 = {
    &midge_unidirectional_lstm_def, MIDGE_SET(MIDGE_INT8), MIDGE_SET(MIDGE_INT8),
    .lower = midge_lower_lstm_q8};
const midge_operator midge_op_unidirectional_sequence_lstm_q16 = {
    &midge_unidirectional_lstm_def, MIDGE_SET_Q16, MIDGE_SET(MIDGE_INT8),
    .lower = midge_lower_lstm_q16};
const midge_operator midge_op_bidirectional_sequence_lstm_f32 = {
    &bidirectional_lstm, MIDGE_SET_F32, MIDGE_SET_F32, .lower = lower_lstm_f32};
const midge_operator midge_op_bidirectional_sequence_lstm_hybrid = {
    &bidirectional_lstm, MIDGE_SET_F32, MIDGE_SET_Q8, .lower = lower_lstm_hybrid};
