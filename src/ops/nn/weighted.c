#include "ops/nn/weighted.h"

#include "ops/quantized.h"

static midge_status check_weight_quantization(midge_node *node, const midge_tensor *weights,
                                              int32_t channel_axis) {
    MIDGE_TRY(midge_expect_channels_quantized(node, weights, true));
    const midge_quantization found = midge_node_quantization(node, weights);
    const bool per_channel = found.scales.count > 1;
    if (per_channel && (weights->type != MIDGE_INT8 || found.axis != channel_axis))
        return midge_unsupported_tensor(
            node, weights, "is %s with scales along axis %d, expected int8 and axis %d",
            midge_type_name(weights->type), (int)found.axis, (int)channel_axis);

    const bool may_be_offset =
        weights->type == MIDGE_UINT8 || (node->def->code == TFL_OP_FULLY_CONNECTED && !per_channel);
    for (int32_t i = 0; !may_be_offset && i < (int32_t)found.scales.count; i++) {
        const int32_t zero_point = midge_quantization_zero_point(&found, i);
        if (zero_point != 0)
            return midge_invalid_tensor(node, weights, "has the zero point %d, expected 0",
                                        (int)zero_point);
    }
    return MIDGE_OK;
}

midge_status midge_prepare_weighted(midge_node *node, int32_t channel_axis, midge_field activation,
                                    midge_weighted_numbers *numbers) {
    const midge_tensor input = midge_node_input(node, MIDGE_WEIGHTED_INPUT);
    const midge_tensor weights = midge_node_input(node, MIDGE_WEIGHTED_WEIGHTS);
    const midge_tensor bias = midge_node_input(node, MIDGE_WEIGHTED_BIAS);
    const bool is_float = input.type == MIDGE_FLOAT32;
    midge_range range;
    MIDGE_TRY(midge_read_activation(node, activation, &range));
    MIDGE_TRY(midge_expect_type(node, &weights, input.type));
    if (bias.type != MIDGE_TYPE_NONE) {
        MIDGE_TRY(midge_expect_type(node, &bias, is_float ? MIDGE_FLOAT32 : MIDGE_INT32));
        MIDGE_TRY(midge_expect_count(node, &bias, weights.shape.dims[channel_axis]));
    }
    if (is_float) {
        numbers->f32 = range;
        return MIDGE_OK;
    }

    MIDGE_TRY(midge_expect_quantized_ends(node));
    MIDGE_TRY(check_weight_quantization(node, &weights, channel_axis));
    const midge_tensor output = midge_node_output(node, 0);
    numbers->q8 = (midge_weighted_q8){
        .input = midge_q8_of(&input),
        .weights = midge_q8_of(&weights),
        .output = midge_q8_within(&output, range),
        .multiplier_count = (int32_t)midge_node_quantization(node, &weights).scales.count,
    };
    return MIDGE_OK;
}

midge_weighted_scales midge_weighted_scales_of(const midge_node *node) {
    const midge_tensor weights = midge_node_input(node, MIDGE_WEIGHTED_WEIGHTS);
    const midge_quantization quantization = midge_node_quantization(node, &weights);
    return (midge_weighted_scales){
        .input = midge_node_input(node, MIDGE_WEIGHTED_INPUT).scale,
        .output = midge_node_output(node, 0).scale,
        .weights = quantization,
        // TensorFlow Lite's older kernels round the product, and it shows in a few results.
        .product_is_float =
            weights.type == MIDGE_UINT8 ||
            (node->def->code == TFL_OP_FULLY_CONNECTED && quantization.scales.count == 1),
    };
}

midge_multiplier midge_weighted_multiplier(const midge_weighted_scales *scales, int32_t channel) {
    const float weights = midge_quantization_scale(&scales->weights, channel);
    const double product = scales->product_is_float ? (double)(scales->input * weights)
                                                    : (double)scales->input * (double)weights;
    return midge_multiplier_from_real(product / (double)scales->output);
}

static midge_status fill_multipliers(midge_node *node, const midge_recipe *recipe, void *constant) {
    (void)node;
    const midge_weighted_scales *scales = recipe->argument;
    const int32_t count = (int32_t)scales->weights.scales.count;
    int32_t *mantissas = constant;
    int8_t *exponents = (int8_t *)(mantissas + count);
    for (int32_t channel = 0; channel < count; channel++) {
        const midge_multiplier multiplier = midge_weighted_multiplier(scales, channel);
        mantissas[channel] = multiplier.mantissa;
        exponents[channel] = (int8_t)multiplier.exponent;
    }
    return MIDGE_OK;
}

static midge_status lower(midge_node *node, const midge_step_kind *kind,
                          midge_operand multipliers) {
    const midge_operand operands[] = {
        midge_input_operand(node, MIDGE_WEIGHTED_INPUT),
        midge_input_operand(node, MIDGE_WEIGHTED_WEIGHTS),
        midge_input_operand(node, MIDGE_WEIGHTED_BIAS),
        midge_output_operand(node, 0),
        multipliers,
    };
    return midge_emit(node, kind, node->options, node->def->options_size, operands);
}

midge_status midge_lower_weighted_f32(midge_node *node, const midge_step_kind *kind) {
    return lower(node, kind, (midge_operand){MIDGE_REGION_NONE, 0});
}

midge_status midge_lower_weighted_q8(midge_node *node, const midge_step_kind *kind) {
    const midge_weighted_scales scales = midge_weighted_scales_of(node);
    const midge_recipe multipliers = {
        .fill = fill_multipliers,
        .argument = &scales,
        .bytes = scales.weights.scales.count * (sizeof(int32_t) + sizeof(int8_t)),
    };
    return lower(node, kind, midge_derive(node, &multipliers));
}
