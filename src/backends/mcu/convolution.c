// CONV_2D, DEPTHWISE_CONV_2D and FULLY_CONNECTED.

#include <string.h>

#include "backends/mcu/weighted.h"
#include "midge/operators.h"

// Transposed weights are a copy, which an interpreter keeps in RAM.
enum { MOST_TRANSPOSED_BYTES = 2048 };

static const midge_convolution *shape_of(const midge_node *node) {
    return &((const midge_convolution_options *)node->options)->shape;
}

static size_t activation_size(const midge_node *node) {
    return midge_type_size((midge_type)midge_weighted_of(node)->types.input);
}

static size_t tap_count(const midge_convolution *shape) {
    return (size_t)shape->window.y.taps * (size_t)shape->window.x.taps;
}

static midge_operand multipliers_if_quantized(midge_node *node, int32_t count) {
    return midge_weighted_of(node)->scheme == MIDGE_SCHEME_F32
               ? (midge_operand){0}
               : midge_multipliers_operand(node, count);
}

static midge_status emit_mcu_layer(midge_node *node, const midge_step_kind *kind,
                                   const midge_convolution *shape, midge_operand weights,
                                   size_t scratch_bytes) {
    const int32_t size = (int32_t)activation_size(node);
    midge_mcu_wide_layer params = {{shape->window, shape->input_channels * size,
                                    shape->output_channels * size,
                                    .numbers = midge_mcu_weighted_numbers(node)},
                                   midge_mcu_format_of(node)};
    midge_operand operands[MIDGE_MCU_OPERANDS] = {[MIDGE_MCU_WEIGHTS] = weights};
    operands[MIDGE_MCU_BIAS] = MIDGE_HOSTED && kind == &midge_step_mcu_convolution_folded
                                   ? midge_mcu_folded_bias(node)
                                   : midge_mcu_bias_operand(node);
    operands[MIDGE_MCU_MULTIPLIERS] = multipliers_if_quantized(node, shape->output_channels);
    operands[MIDGE_MCU_SCRATCH] = midge_scratch(node, scratch_bytes);
    return midge_mcu_emit_layer(node, kind, &params.layer,
                                size > 1 ? sizeof params : sizeof params.layer, operands);
}

static midge_status emit_convolution(midge_node *node, const midge_step_kind *kind,
                                     const midge_convolution *shape, midge_operand weights) {
    const size_t size = activation_size(node);
    const size_t depth = tap_count(shape) * (size_t)shape->input_channels;
    if (MIDGE_HOSTED && midge_mcu_folds_zero_point(node))
        kind = &midge_step_mcu_convolution_folded;
    return emit_mcu_layer(node, kind, shape, weights,
                          midge_mcu_convolution_taps(&shape->window) * sizeof(midge_mcu_tap) +
                              midge_mcu_tile_bytes(depth, size) +
                              (tap_count(shape) > 1 ? depth * size : 0));
}

// CONV_2D -----------------------------------------------------------------------------------------

static bool claims_conv(midge_node *node) {
    return midge_mcu_claims_numbers(node) &&
           shape_of(node)->group_inputs == shape_of(node)->input_channels;
}

static midge_status lower_mcu_conv_q8(midge_node *node) {
    return emit_convolution(node, &midge_step_mcu_convolution, shape_of(node),
                            midge_input_operand(node, 1));
}

static midge_status lower_mcu_conv_q16(midge_node *node) {
    return emit_convolution(node, &midge_step_mcu_convolution_q16, shape_of(node),
                            midge_input_operand(node, 1));
}

static midge_status lower_mcu_conv_f32(midge_node *node) {
    return emit_convolution(node, &midge_step_mcu_convolution_f32, shape_of(node),
                            midge_input_operand(node, 1));
}

const midge_operator midge_op_conv_2d_mcu = {&midge_conv_2d_def, MIDGE_SET_I8, MIDGE_SET_I8,
                                             &midge_mcu_backend, claims_conv,  lower_mcu_conv_q8};
const midge_operator midge_op_conv_2d_q16_mcu = {&midge_conv_2d_def, MIDGE_SET_Q16,
                                                 MIDGE_SET_I8,       &midge_mcu_backend,
                                                 claims_conv,        lower_mcu_conv_q16};
const midge_operator midge_op_conv_2d_f32_mcu = {&midge_conv_2d_def, MIDGE_SET_F32,
                                                 MIDGE_SET_F32,      &midge_mcu_backend,
                                                 claims_conv,        lower_mcu_conv_f32};

// DEPTHWISE_CONV_2D -------------------------------------------------------------------------------

// With one input channel, a depthwise convolution is a plain one whose weights are transposed.
static bool claims_depthwise(midge_node *node) {
    const midge_convolution *shape = shape_of(node);
    if (!midge_mcu_claims_numbers(node))
        return false;
    if (shape->group_outputs == 1)
        return midge_weighted_of(node)->scheme != MIDGE_SCHEME_Q16 ||
               tap_count(shape) <= MIDGE_MCU_MOST_Q16_TERMS;
    const midge_tensor weights = midge_weighted_weights(node);
    return shape->input_channels == 1 && weights.data && midge_node_is_constant(node, &weights) &&
           weights.bytes <= MOST_TRANSPOSED_BYTES;
}

static midge_status transpose_weights(midge_node *node, const midge_recipe *recipe,
                                      void *constant) {
    const uint8_t *weights = midge_weighted_weights(node).data;
    const size_t taps = tap_count(shape_of(node));
    const size_t channels = (size_t)shape_of(node)->output_channels;
    const size_t size = recipe->bytes / (taps * channels);
    for (size_t i = 0; i < taps * channels; i++)
        memcpy((uint8_t *)constant + i * size, weights + (i % taps * channels + i / taps) * size,
               size);
    return MIDGE_OK;
}

static midge_status emit_depthwise(midge_node *node, const midge_step_kind *depthwise,
                                   const midge_step_kind *convolution) {
    const midge_convolution *shape = shape_of(node);
    if (shape->group_outputs == 1)
        return emit_mcu_layer(node, depthwise, shape, midge_input_operand(node, 1),
                              tap_count(shape) * sizeof(midge_mcu_tap));
    const midge_recipe transposed = {transpose_weights, .bytes = midge_node_input_bytes(node, 1)};
    return emit_convolution(node, convolution, shape, midge_derive(node, &transposed));
}

static midge_status lower_mcu_depthwise_q8(midge_node *node) {
    return emit_depthwise(node, &midge_step_mcu_depthwise, &midge_step_mcu_convolution);
}

static midge_status lower_mcu_depthwise_q16(midge_node *node) {
    return emit_depthwise(node, &midge_step_mcu_depthwise_q16, &midge_step_mcu_convolution_q16);
}

static midge_status lower_mcu_depthwise_f32(midge_node *node) {
    return emit_depthwise(node, &midge_step_mcu_depthwise_f32, &midge_step_mcu_convolution_f32);
}

const midge_operator midge_op_depthwise_conv_2d_mcu = {
    &midge_depthwise_conv_2d_def, MIDGE_SET_I8,     MIDGE_SET_I8,
    &midge_mcu_backend,           claims_depthwise, lower_mcu_depthwise_q8};
const midge_operator midge_op_depthwise_conv_2d_q16_mcu = {
    &midge_depthwise_conv_2d_def, MIDGE_SET_Q16,    MIDGE_SET_I8,
    &midge_mcu_backend,           claims_depthwise, lower_mcu_depthwise_q16};
const midge_operator midge_op_depthwise_conv_2d_f32_mcu = {
    &midge_depthwise_conv_2d_def, MIDGE_SET_F32,    MIDGE_SET_F32,
    &midge_mcu_backend,           claims_depthwise, lower_mcu_depthwise_f32};

// FULLY_CONNECTED ---------------------------------------------------------------------------------

static midge_status emit_vector(midge_node *node, const midge_step_kind *kind,
                                const midge_fully_connected *shape) {
    const bool is_q8 = midge_weighted_of(node)->scheme == MIDGE_SCHEME_Q8;
    const int32_t multipliers = midge_weighted_of(node)->is_per_channel ? shape->outputs : 1;
    midge_mcu_wide_vector params = {
        {shape->inputs, shape->outputs, multipliers, midge_mcu_weighted_numbers(node)},
        midge_mcu_format_of(node)};
    midge_operand operands[MIDGE_MCU_OPERANDS] = {[MIDGE_MCU_INPUT] = midge_input_operand(node, 0)};
    operands[MIDGE_MCU_OUTPUT] = midge_output_operand(node, 0);
    operands[MIDGE_MCU_WEIGHTS] = midge_input_operand(node, 1);
    if (MIDGE_HOSTED && midge_mcu_folds_zero_point(node)) {
        operands[MIDGE_MCU_BIAS] = midge_mcu_folded_bias(node);
        params.vector.numbers.input_zero_point = 0;
    } else {
        operands[MIDGE_MCU_BIAS] =
            is_q8 ? midge_input_operand(node, 2) : midge_mcu_bias_operand(node);
    }
    operands[MIDGE_MCU_MULTIPLIERS] = multipliers_if_quantized(node, multipliers);
    return midge_emit(node, kind, &params, is_q8 ? sizeof params.vector : sizeof params, operands);
}

static midge_status emit_fully_connected(midge_node *node, const midge_step_kind *vector,
                                         const midge_step_kind *convolution) {
    const midge_fully_connected *shape =
        &((const midge_fully_connected_options *)node->options)->shape;
    if (shape->rows == 1)
        return emit_vector(node, vector, shape);
    const midge_convolution pixels = midge_as_convolution(shape);
    return emit_convolution(node, convolution, &pixels, midge_input_operand(node, 1));
}

static midge_status lower_mcu_fully_connected_q8(midge_node *node) {
    return emit_fully_connected(node, &midge_step_mcu_vector, &midge_step_mcu_convolution);
}

static midge_status lower_mcu_fully_connected_q16(midge_node *node) {
    return emit_fully_connected(node, &midge_step_mcu_vector_q16, &midge_step_mcu_convolution_q16);
}

static midge_status lower_mcu_fully_connected_f32(midge_node *node) {
    return emit_fully_connected(node, &midge_step_mcu_vector_f32, &midge_step_mcu_convolution_f32);
}

const midge_operator midge_op_fully_connected_mcu = {&midge_fully_connected_def,
                                                     MIDGE_SET_I8,
                                                     MIDGE_SET_I8,
                                                     &midge_mcu_backend,
                                                     midge_mcu_claims_numbers,
                                                     lower_mcu_fully_connected_q8};
const midge_operator midge_op_fully_connected_q16_mcu = {&midge_fully_connected_def,
                                                         MIDGE_SET_Q16,
                                                         MIDGE_SET_I8,
                                                         &midge_mcu_backend,
                                                         midge_mcu_claims_numbers,
                                                         lower_mcu_fully_connected_q16};
const midge_operator midge_op_fully_connected_f32_mcu = {&midge_fully_connected_def,
                                                         MIDGE_SET_F32,
                                                         MIDGE_SET_F32,
                                                         &midge_mcu_backend,
                                                         midge_mcu_claims_numbers,
                                                         lower_mcu_fully_connected_f32};
