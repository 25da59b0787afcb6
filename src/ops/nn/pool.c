// AVERAGE_POOL_2D, MAX_POOL_2D and L2_POOL_2D. Quantised ones work on the stored values, or in
// float32 if the output has another scale or zero point than the input.

#include "ops/nn/pool.h"
#include "ops/elementwise/cast.h"
#include "ops/elementwise/quantize.h"
#include "ops/nn/window.h"
#include "ops/quantized.h"

static midge_window_axis read_pool_axis(const midge_node *node, midge_field taps,
                                        midge_field stride) {
    return (midge_window_axis){
        .taps = midge_option(node, taps), .stride = midge_option(node, stride), .dilation = 1};
}

static midge_status prepare_pool(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    midge_range range;
    MIDGE_TRY(midge_expect_rank(node, &input, 4));
    MIDGE_TRY(midge_read_activation(node, TFL_POOL2D_OPTIONS_FUSED_ACTIVATION_FUNCTION, &range));

    midge_pool_params *params = node->options;
    params->pooling = node->def->code == TFL_OP_MAX_POOL_2D ? MIDGE_POOL_MAX : MIDGE_POOL_AVERAGE;
    params->channels = input.shape.dims[3];
    params->window.y =
        read_pool_axis(node, TFL_POOL2D_OPTIONS_FILTER_HEIGHT, TFL_POOL2D_OPTIONS_STRIDE_H);
    params->window.x =
        read_pool_axis(node, TFL_POOL2D_OPTIONS_FILTER_WIDTH, TFL_POOL2D_OPTIONS_STRIDE_W);
    MIDGE_TRY(midge_prepare_window(node, &input, TFL_POOL2D_OPTIONS_PADDING, params->channels,
                                   &params->window));
    params->output.f32 = range;
    if (midge_type_in(input.type, MIDGE_SET_FLOATS))
        return MIDGE_OK;

    const midge_tensor output = midge_node_output(node, 0);
    if (midge_option(node, TFL_POOL2D_OPTIONS_FUSED_ACTIVATION_FUNCTION) != TFL_ACTIVATION_NONE)
        MIDGE_TRY(midge_expect_quantized(node, &output));
    MIDGE_TRY(midge_compare_quantization(node, &input, &output));
    if (input.type == MIDGE_INT16 || midge_node_requantizes(node))
        return MIDGE_OK;
    params->output.q8 = midge_q8_within(&output, range);
    params->output.q8.zero_point = params->output.q8.flip;
    return MIDGE_OK;
}

static midge_status lower_pool_f32(midge_node *node) {
    return midge_emit_unary(node, &midge_step_pool_f32, node->options, sizeof(midge_pool_params));
}

static midge_status lower_dequantized(midge_node *node) {
    return midge_emit_dequantized(node, &midge_step_pool_f32, node->options,
                                  sizeof(midge_pool_params));
}

static midge_status lower_pool_q8(midge_node *node) {
    if (midge_node_requantizes(node))
        return lower_dequantized(node);
    return midge_emit_unary(node, &midge_step_pool_q8, node->options, sizeof(midge_pool_params));
}

static midge_status lower_pool_q16(midge_node *node) {
    if (midge_node_requantizes(node))
        return lower_dequantized(node);
    const midge_pool_params *pool = node->options;
    const midge_tensor output = midge_node_output(node, 0);
    midge_pool_q16_params params = {*pool, midge_q16_within(&output, pool->output.f32)};
    params.output.zero_point = 0;
    return midge_emit_unary(node, &midge_step_pool_q16, &params, sizeof params);
}

static midge_status lower_pool_f16(midge_node *node) {
    return midge_emit_in_float32(node, &midge_step_pool_f32, node->options,
                                 sizeof(midge_pool_params));
}

static midge_status lower_l2(midge_node *node) {
    return midge_emit_unary(node, &midge_step_l2_pool, node->options, sizeof(midge_pool_params));
}

static const midge_op_def l2_pool = {TFL_OP_L2_POOL_2D,
                                     {1, 1, 1},
                                     .is_costly = true,
                                     .options_size = sizeof(midge_pool_params),
                                     .prepare = prepare_pool};
const midge_op_def midge_average_pool_2d_def = {TFL_OP_AVERAGE_POOL_2D,
                                                {1, 1, 1},
                                                .is_costly = true,
                                                .options_size = sizeof(midge_pool_params),
                                                .prepare = prepare_pool};
const midge_op_def midge_max_pool_2d_def = {TFL_OP_MAX_POOL_2D,
                                            {1, 1, 1},
                                            .is_costly = true,
                                            .options_size = sizeof(midge_pool_params),
                                            .prepare = prepare_pool};

const midge_operator midge_op_average_pool_2d_f32 = {&midge_average_pool_2d_def, MIDGE_SET_F32,
                                                     .lower = lower_pool_f32};
const midge_operator midge_op_average_pool_2d_q8 = {&midge_average_pool_2d_def, MIDGE_SET_Q8,
                                                    .lower = lower_pool_q8};
const midge_operator midge_op_average_pool_2d_q16 = {&midge_average_pool_2d_def, MIDGE_SET_Q16,
                                                     .lower = lower_pool_q16};
const midge_operator midge_op_average_pool_2d_f16 = {&midge_average_pool_2d_def, MIDGE_SET_F16,
                                                     .lower = lower_pool_f16};
const midge_operator midge_op_max_pool_2d_f32 = {&midge_max_pool_2d_def, MIDGE_SET_F32,
                                                 .lower = lower_pool_f32};
const midge_operator midge_op_max_pool_2d_q8 = {&midge_max_pool_2d_def, MIDGE_SET_Q8,
                                                .lower = lower_pool_q8};
const midge_operator midge_op_max_pool_2d_q16 = {&midge_max_pool_2d_def, MIDGE_SET_Q16,
                                                 .lower = lower_pool_q16};
const midge_operator midge_op_max_pool_2d_f16 = {&midge_max_pool_2d_def, MIDGE_SET_F16,
                                                 .lower = lower_pool_f16};
const midge_operator midge_op_l2_pool_2d = {&l2_pool, MIDGE_SET_F32, .lower = lower_l2};
