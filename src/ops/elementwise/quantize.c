// QUANTIZE and DEQUANTIZE.

#include "steps/quantize.h"
#include "ops/quantized.h"
#include "steps/unary.h"

static midge_status prepare_quantize(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    midge_tensor output = midge_node_output(node, 0);
    if (!midge_type_in(output.type, MIDGE_SET_Q8))
        return midge_unsupported_tensor(node, &output, "has type %s, expected int8 or uint8",
                                        midge_type_name(output.type));
    MIDGE_TRY(midge_node_set_output(node, 0, output.type, &input.shape));
    if (input.type != MIDGE_FLOAT32)
        return midge_expect_quantized_ends(node);
    output.shape = input.shape;
    return midge_expect_channels_quantized(node, &output, false);
}

static midge_status prepare_dequantize(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    if (input.type != MIDGE_FLOAT16)
        MIDGE_TRY(midge_expect_channels_quantized(node, &input, true));
    return midge_node_set_output(node, 0, MIDGE_FLOAT32, &input.shape);
}

static midge_status fill_channels(midge_node *node, const midge_recipe *recipe, void *constant) {
    const midge_tensor *tensor = recipe->argument;
    const midge_quantization quantization = midge_node_quantization(node, tensor);
    midge_channel_q8 *channels = constant;
    for (int32_t i = 0; i < (int32_t)quantization.scales.count; i++) {
        channels[i] = (midge_channel_q8){
            midge_quantization_scale(&quantization, i),
            midge_q8_format(tensor->type, midge_quantization_zero_point(&quantization, i)),
        };
    }
    return MIDGE_OK;
}

// `quantized` is whichever end of the node is.
static midge_status lower_by_channel(midge_node *node, const midge_step_kind *kind,
                                     const midge_tensor *quantized) {
    const midge_quantization quantization = midge_node_quantization(node, quantized);
    const midge_shape *shape = &quantized->shape;
    midge_quantize_params params = {1, 1, midge_shape_count(shape)};
    if (quantization.scales.count > 1) {
        const int32_t axis = quantization.axis;
        params = (midge_quantize_params){midge_shape_product(shape, 0, axis), shape->dims[axis],
                                         midge_shape_product(shape, axis + 1, shape->rank)};
    }
    const midge_recipe channels = {
        .fill = fill_channels,
        .argument = quantized,
        .bytes = quantization.scales.count * sizeof(midge_channel_q8),
    };
    const midge_operand operands[] = {midge_input_operand(node, 0), midge_output_operand(node, 0),
                                      midge_derive(node, &channels)};
    return midge_emit(node, kind, &params, sizeof params, operands);
}

static midge_status lower_quantize_f32(midge_node *node) {
    const midge_tensor output = midge_node_output(node, 0);
    return lower_by_channel(node, &midge_step_quantize_q8, &output);
}

static midge_status lower_quantize_q8(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    return midge_emit_rescale(node, (double)input.scale / (double)output.scale,
                              midge_q8_of(&output));
}

static midge_status lower_dequantize_q8(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    return lower_by_channel(node, &midge_step_dequantize_q8, &input);
}

static midge_status lower_dequantize_f16(midge_node *node) {
    const midge_count_params params = {(uint32_t)(midge_node_input(node, 0).bytes / 2)};
    return midge_emit_unary(node, &midge_step_dequantize_f16, &params, sizeof params);
}

static const midge_op_def quantize = {TFL_OP_QUANTIZE, {1, 1, 1}, .prepare = prepare_quantize};
static const midge_op_def dequantize = {
    TFL_OP_DEQUANTIZE, {1, 1, 1}, .expands_weights = true, .prepare = prepare_dequantize};

const midge_operator midge_op_quantize_f32 = {&quantize, MIDGE_SET_F32,
                                              .lower = lower_quantize_f32};
const midge_operator midge_op_quantize_q8 = {&quantize, MIDGE_SET_Q8, .lower = lower_quantize_q8};
const midge_operator midge_op_dequantize_q8 = {&dequantize, MIDGE_SET_Q8,
                                               .lower = lower_dequantize_q8};
const midge_operator midge_op_dequantize_f16 = {&dequantize, MIDGE_SET(MIDGE_FLOAT16),
                                                .lower = lower_dequantize_f16};
