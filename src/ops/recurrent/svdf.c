// SVDF.

#include "ops/recurrent/svdf.h"

static midge_status check_svdf(midge_node *node, midge_pass *pass) {
    midge_sequence *sequence = &pass->sequence;
    const int32_t rank = midge_option(node, TFL_SVDF_OPTIONS_RANK);
    const midge_tensor time = midge_pass_tensor(node, pass, MIDGE_SVDF_TIME_WEIGHTS);
    int32_t memory;
    MIDGE_TRY(midge_read_extent(node, pass, MIDGE_SVDF_FEATURE_WEIGHTS, 0, &sequence->units));
    MIDGE_TRY(midge_read_extent(node, pass, MIDGE_SVDF_TIME_WEIGHTS, 1, &memory));
    const int32_t filters = sequence->units;
    if (rank < 1 || filters % rank != 0)
        return midge_invalid(node, "has rank %d, expected a divisor of its %d filters", (int)rank,
                             (int)filters);
    if (memory == 0)
        return midge_invalid_tensor(node, &time, "has no columns, so the filters have no memory");
    sequence->outputs = filters / rank;

    const bool is_real = midge_node_input_type(node, 0) == MIDGE_FLOAT32;
    if (!is_real && (sequence->activation.is_tanh || sequence->activation.is_sign_bit))
        return midge_unsupported(node,
                                 "is int8, so its fused activation cannot be TANH or SIGN_BIT");
    const midge_type feature_type =
        midge_node_input_type(node, pass->inputs[MIDGE_SVDF_FEATURE_WEIGHTS]);
    const midge_type time_type = is_real || time.type == MIDGE_INT8 ? feature_type : MIDGE_INT16;
    MIDGE_TRY(midge_expect_operand(node, pass, MIDGE_SVDF_FEATURE_WEIGHTS, feature_type, filters,
                                   sequence->inputs));
    MIDGE_TRY(
        midge_expect_operand(node, pass, MIDGE_SVDF_TIME_WEIGHTS, time_type, filters, memory));
    if (midge_pass_has(node, pass, MIDGE_SVDF_BIAS))
        MIDGE_TRY(midge_expect_operand(node, pass, MIDGE_SVDF_BIAS,
                                       is_real ? MIDGE_FLOAT32 : MIDGE_INT32, sequence->outputs,
                                       MIDGE_VECTOR));
    return midge_expect_state(node, pass, MIDGE_SVDF_STATE, is_real ? MIDGE_FLOAT32 : time_type,
                              filters * memory);
}

static midge_status prepare_svdf(midge_node *node) {
    static const midge_recurrent_form form = {
        .check = check_svdf,
        .rank = 2,
        .passes = {{{MIDGE_SEQUENCE_INPUT, 0, 5}}},
        .activation = TFL_SVDF_OPTIONS_FUSED_ACTIVATION_FUNCTION,
        .asymmetric = TFL_SVDF_OPTIONS_ASYMMETRIC_QUANTIZE_INPUTS,
    };
    return midge_prepare_passes(node, &form);
}

static midge_status emit_svdf(midge_node *node, const midge_step_kind *kind,
                              midge_svdf_params *params) {
    const midge_pass *pass = node->options;
    params->sequence = pass->sequence;
    params->rank = midge_option(node, TFL_SVDF_OPTIONS_RANK);
    params->memory = midge_node_input_shape(node, pass->inputs[MIDGE_SVDF_TIME_WEIGHTS]).dims[1];
    return midge_emit_pass(node, pass, kind, MIDGE_SVDF_SCRATCH, params, sizeof *params);
}

static midge_status lower_svdf_f32(midge_node *node) {
    return emit_svdf(node, &midge_step_svdf_f32, &(midge_svdf_params){0});
}

static midge_status lower_svdf_hybrid(midge_node *node) {
    return emit_svdf(node, &midge_step_svdf_hybrid, &(midge_svdf_params){0});
}

static MIDGE_OWN_FRAME midge_status find_svdf_numbers(midge_node *node, midge_svdf_params *params) {
    const midge_pass *pass = node->options;
    const midge_tensor output = midge_node_output(node, 0);
    const midge_tensor state = midge_pass_tensor(node, pass, MIDGE_SVDF_STATE);
    const float feature_scale =
        midge_node_input_scale(node, pass->inputs[MIDGE_SVDF_FEATURE_WEIGHTS]);
    const midge_tensor time = midge_pass_tensor(node, pass, MIDGE_SVDF_TIME_WEIGHTS);
    const midge_tensor bias = midge_pass_tensor(node, pass, MIDGE_SVDF_BIAS);
    MIDGE_TRY(midge_expect_bias_scales(node, &bias, state.scale, &time, output.scale));
    *params = (midge_svdf_params){
        .to_state =
            midge_product_multiplier(midge_node_input_scale(node, 0), feature_scale, state.scale),
        .to_output = midge_product_multiplier(state.scale, time.scale, output.scale),
        .output = midge_q8_within(&output, pass->sequence.activation.range),
        .input_zero_point = (int8_t)midge_node_input_zero_point(node, 0),
        .state_zero_point = (int8_t)(state.type == MIDGE_INT8 ? state.zero_point : 0),
        .state_size = (uint8_t)midge_type_size(state.type),
    };
    return MIDGE_OK;
}

midge_status midge_emit_svdf_q8(midge_node *node, const midge_step_kind *kind) {
    midge_svdf_params params;
    MIDGE_TRY(find_svdf_numbers(node, &params));
    return emit_svdf(node, kind, &params);
}

static midge_status lower_svdf_q8(midge_node *node) {
    return midge_emit_svdf_q8(node, &midge_step_svdf_q8);
}

// Limits of SVDF: weights have one scale for each tensor. With int8 activations, the state and the
// time weights are both int8 or both int16. The activation is then not TANH or SIGN_BIT. The state
// fixes the batch size, unless an earlier node computes it.
const midge_op_def midge_svdf_def = {TFL_OP_SVDF,
                                     {3, 5, 1},
                                     .has_effects = true,
                                     .options_size = sizeof(midge_pass),
                                     .prepare = prepare_svdf};

const midge_operator midge_op_svdf_f32 = {&midge_svdf_def, MIDGE_SET_F32, MIDGE_SET_F32,
                                          .lower = lower_svdf_f32};
const midge_operator midge_op_svdf_hybrid = {&midge_svdf_def, MIDGE_SET_F32, MIDGE_SET_Q8,
                                             .lower = lower_svdf_hybrid};
const midge_operator midge_op_svdf_q8 = {&midge_svdf_def, MIDGE_SET(MIDGE_INT8),
                                         MIDGE_SET(MIDGE_INT8), .lower = lower_svdf_q8};
