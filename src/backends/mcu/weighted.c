// CONV_2D, DEPTHWISE_CONV_2D and FULLY_CONNECTED.

#include <string.h>

#include "backends/mcu/layer.h"
#include "kernels/mcu/kernels.h"
#include "midge/operators.h"
#include "ops/nn/weighted.h"

enum {
    // These keep the sizes of the scratch, the bias and the multipliers inside 32 bits.
    MOST_DEPTH = 1 << 24,
    MOST_CHANNELS = 1 << 24,
    // Transposed weights are a copy, which an interpreter keeps in RAM.
    MOST_TRANSPOSED_BYTES = 2048,
};

static const midge_convolution *shape_of(const midge_node *node) {
    return &((const midge_convolution_options *)node->options)->shape;
}

static bool claims_numbers(midge_node *node) {
    const midge_weighted *weighted = midge_weighted_of(node);
    const size_t weight_bytes = midge_weighted_weights(node).bytes;
    return weighted->scheme == MIDGE_SCHEME_Q8 && !weighted->is_wide &&
           midge_weighted_input(node).bytes && midge_node_output(node, 0).bytes &&
           weighted->channels <= MOST_CHANNELS &&
           weight_bytes / (size_t)weighted->channels <= MOST_DEPTH &&
           midge_q8_signed_zero_point(midge_weighted_q8_of(node).weights) == 0 &&
           midge_sums_fit(node);
}

static midge_mcu_numbers numbers_of(const midge_node *node) {
    const midge_weighted_q8 numbers = midge_weighted_q8_of(node);
    return midge_mcu_numbers_of(numbers.input, numbers.output);
}

static midge_status fill_with_zeros(midge_node *node, const midge_recipe *recipe, void *constant) {
    (void)node;
    memset(constant, 0, recipe->bytes);
    return MIDGE_OK;
}

static midge_status emit_mcu_layer(midge_node *node, const midge_step_kind *kind,
                                   const midge_convolution *shape, midge_operand weights,
                                   size_t scratch_bytes) {
    const midge_mcu_layer layer = {shape->window, shape->input_channels, shape->output_channels,
                                   .numbers = numbers_of(node)};
    midge_operand operands[MIDGE_MCU_OPERANDS] = {[MIDGE_MCU_WEIGHTS] = weights};
    const midge_recipe zeros = {fill_with_zeros,
                                .bytes = (size_t)shape->output_channels * sizeof(int32_t)};
    operands[MIDGE_MCU_BIAS] =
        midge_weighted_bias(node).type ? midge_input_operand(node, 2) : midge_derive(node, &zeros);
    operands[MIDGE_MCU_MULTIPLIERS] = midge_multipliers_operand(node, shape->output_channels);
    operands[MIDGE_MCU_SCRATCH] = midge_scratch(node, scratch_bytes);
    return midge_mcu_emit_layer(node, kind, layer, operands);
}

static size_t tap_count(const midge_convolution *shape) {
    return (size_t)shape->window.y.taps * (size_t)shape->window.x.taps;
}

static midge_status emit_convolution(midge_node *node, const midge_convolution *shape,
                                     midge_operand weights) {
    const size_t depth = tap_count(shape) * (size_t)shape->input_channels;
    return emit_mcu_layer(node, &midge_step_mcu_convolution, shape, weights,
                          midge_mcu_convolution_taps(&shape->window) * sizeof(midge_mcu_tap) +
                              midge_mcu_tile_bytes(depth) + (tap_count(shape) > 1 ? depth : 0));
}

// CONV_2D -----------------------------------------------------------------------------------------

static bool claims_conv(midge_node *node) {
    return claims_numbers(node) && shape_of(node)->group_inputs == shape_of(node)->input_channels;
}

static midge_status lower_conv(midge_node *node) {
    return emit_convolution(node, shape_of(node), midge_input_operand(node, 1));
}

// DEPTHWISE_CONV_2D -------------------------------------------------------------------------------

// With one input channel, a depthwise convolution is a plain one whose weights are transposed.
static bool claims_depthwise(midge_node *node) {
    const midge_tensor weights = midge_weighted_weights(node);
    return claims_numbers(node) &&
           (shape_of(node)->group_outputs == 1 ||
            (shape_of(node)->input_channels == 1 && weights.data &&
             midge_node_is_constant(node, &weights) && weights.bytes <= MOST_TRANSPOSED_BYTES));
}

static midge_status transpose_weights(midge_node *node, const midge_recipe *recipe,
                                      void *constant) {
    const int8_t *weights = midge_weighted_weights(node).data;
    const size_t taps = tap_count(shape_of(node)), channels = recipe->bytes / taps;
    for (size_t i = 0; i < recipe->bytes; i++)
        ((int8_t *)constant)[i] = weights[i % taps * channels + i / taps];
    return MIDGE_OK;
}

static midge_status lower_depthwise(midge_node *node) {
    const midge_convolution *shape = shape_of(node);
    if (shape->group_outputs == 1)
        return emit_mcu_layer(node, &midge_step_mcu_depthwise, shape, midge_input_operand(node, 1),
                              tap_count(shape) * sizeof(midge_mcu_tap));
    const midge_recipe transposed = {transpose_weights,
                                     .bytes = midge_weighted_weights(node).bytes};
    return emit_convolution(node, shape, midge_derive(node, &transposed));
}

// FULLY_CONNECTED ---------------------------------------------------------------------------------

static midge_status lower_fully_connected(midge_node *node) {
    const midge_fully_connected *shape =
        &((const midge_fully_connected_options *)node->options)->shape;
    if (shape->rows > 1) {
        const midge_convolution convolution = midge_as_convolution(shape);
        return emit_convolution(node, &convolution, midge_input_operand(node, 1));
    }
    const midge_mcu_vector params = {shape->inputs, shape->outputs,
                                     midge_weighted_q8_of(node).multiplier_count, numbers_of(node)};
    midge_operand operands[MIDGE_MCU_OPERANDS] = {[MIDGE_MCU_INPUT] = midge_input_operand(node, 0)};
    operands[MIDGE_MCU_OUTPUT] = midge_output_operand(node, 0);
    operands[MIDGE_MCU_WEIGHTS] = midge_input_operand(node, 1);
    operands[MIDGE_MCU_BIAS] = midge_input_operand(node, 2);
    operands[MIDGE_MCU_MULTIPLIERS] = midge_multipliers_operand(node, params.multiplier_count);
    return midge_emit(node, &midge_step_mcu_vector, &params, sizeof params, operands);
}

const midge_operator midge_op_conv_2d_mcu = {&midge_conv_2d_def, MIDGE_SET_I8, MIDGE_SET_I8,
                                             &midge_mcu_backend, claims_conv,  lower_conv};
const midge_operator midge_op_depthwise_conv_2d_mcu = {
    &midge_depthwise_conv_2d_def, MIDGE_SET_I8,     MIDGE_SET_I8,
    &midge_mcu_backend,           claims_depthwise, lower_depthwise};
const midge_operator midge_op_fully_connected_mcu = {
    &midge_fully_connected_def, MIDGE_SET_I8,   MIDGE_SET_I8,
    &midge_mcu_backend,         claims_numbers, lower_fully_connected};
