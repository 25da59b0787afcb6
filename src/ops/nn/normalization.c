// L2_NORMALIZATION and LOCAL_RESPONSE_NORMALIZATION, along the last axis.

#include "steps/nn/normalization.h"
#include "ops/quantized.h"

static midge_status prepare_normalized_rows(midge_node *node, int32_t *rows, int32_t *depth) {
    const midge_tensor input = midge_node_input(node, 0);
    MIDGE_TRY(midge_expect_min_rank(node, &input, 1));
    *rows = midge_shape_product(&input.shape, 0, input.shape.rank - 1);
    *depth = midge_shape_from_end(&input.shape, 0);
    return midge_output_like_input(node);
}

static midge_status prepare_l2(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    midge_l2_norm_params *params = node->options;
    if (midge_option(node, TFL_L2_NORM_OPTIONS_FUSED_ACTIVATION_FUNCTION) != TFL_ACTIVATION_NONE)
        return midge_unsupported(node, "has a fused activation, expected NONE");
    MIDGE_TRY(prepare_normalized_rows(node, &params->rows, &params->depth));
    if (input.type == MIDGE_FLOAT32)
        return MIDGE_OK;

    const int32_t middle = input.type == MIDGE_UINT8 ? 128 : 0;
    MIDGE_TRY(midge_expect_quantized(node, &input));
    params->input = midge_q8_of(&input);
    params->output = midge_q8_format(input.type, middle);
    return midge_expect_fixed_output(node, 128, middle);
}

static midge_status lower_l2_f32(midge_node *node) {
    return midge_emit_in_place(node, &midge_step_l2_norm_f32, node->options,
                               sizeof(midge_l2_norm_params));
}

static midge_status lower_l2_q8(midge_node *node) {
    return midge_emit_in_place(node, &midge_step_l2_norm_q8, node->options,
                               sizeof(midge_l2_norm_params));
}

static midge_status prepare_local(midge_node *node) {
    midge_local_norm_params *params = node->options;
    params->radius = midge_option(node, TFL_LOCAL_RESPONSE_NORMALIZATION_OPTIONS_RADIUS);
    params->bias = midge_float_option(node, TFL_LOCAL_RESPONSE_NORMALIZATION_OPTIONS_BIAS);
    params->alpha = midge_float_option(node, TFL_LOCAL_RESPONSE_NORMALIZATION_OPTIONS_ALPHA);
    params->beta = midge_float_option(node, TFL_LOCAL_RESPONSE_NORMALIZATION_OPTIONS_BETA);
    if (params->radius < 0)
        return midge_invalid(node, "has the radius %d, expected at least 0", (int)params->radius);
    return prepare_normalized_rows(node, &params->rows, &params->depth);
}

static midge_status lower_local(midge_node *node) {
    return midge_emit_unary(node, &midge_step_local_norm, node->options,
                            sizeof(midge_local_norm_params));
}

// Limits of L2_NORMALIZATION: It takes no fused activation.
static const midge_op_def l2_normalization = {TFL_OP_L2_NORMALIZATION,
                                              {1, 1, 1},
                                              .options_size = sizeof(midge_l2_norm_params),
                                              .prepare = prepare_l2};
static const midge_op_def local = {TFL_OP_LOCAL_RESPONSE_NORMALIZATION,
                                   {1, 1, 1},
                                   .is_costly = true,
                                   .options_size = sizeof(midge_local_norm_params),
                                   .prepare = prepare_local};

const midge_operator midge_op_l2_normalization_f32 = {&l2_normalization, MIDGE_SET_F32,
                                                      .lower = lower_l2_f32};
const midge_operator midge_op_l2_normalization_q8 = {&l2_normalization, MIDGE_SET_Q8,
                                                     .lower = lower_l2_q8};
const midge_operator midge_op_local_response_normalization = {&local, MIDGE_SET_F32,
                                                              .lower = lower_local};
