// QUANTIZE and DEQUANTIZE.

#include "ops/elementwise/quantize.h"

#include "ops/elementwise/cast.h"
#include "ops/elementwise/unary.h"
#include "steps/elementwise/quantize.h"
#include "steps/elementwise/unary_quantized.h"

enum {
    QUANTIZE_I32 = MIDGE_SET(MIDGE_INT32),
    SET_PACKED = MIDGE_SET(MIDGE_INT4) | MIDGE_SET(MIDGE_UINT4) | MIDGE_SET(MIDGE_INT2),
    SET_NARROW_INTEGERS = SET_PACKED | (int)MIDGE_SET_Q8 | (int)MIDGE_SET_Q16,
    SET_DEQUANTIZE_ANY = SET_PACKED | MIDGE_SET(MIDGE_BFLOAT16) | (int)MIDGE_SET_FLOAT8,
};

static midge_status prepare_quantize(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    midge_tensor output = midge_node_output(node, 0);
    const bool is_float = input.type == MIDGE_FLOAT32;
    if (!midge_type_in(output.type, is_float ? SET_NARROW_INTEGERS
                                             : (SET_NARROW_INTEGERS & ~SET_PACKED) | QUANTIZE_I32))
        return midge_unsupported_tensor(
            node, &output, "has type %s, expected %s", midge_type_name(output.type),
            is_float ? "int2, int4, uint4, int8, uint8 or int16" : "int8, uint8, int16 or int32");
    MIDGE_TRY(midge_node_set_output(node, 0, output.type, &input.shape));
    if (!is_float)
        return midge_expect_quantized_io(node);
    output.shape = input.shape;
    return midge_expect_channels_quantized(node, &output, false);
}

midge_status midge_prepare_dequantize(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    if (midge_type_in(input.type, SET_NARROW_INTEGERS))
        MIDGE_TRY(midge_expect_channels_quantized(node, &input, true));
    return midge_node_set_output(node, 0, MIDGE_FLOAT32, &input.shape);
}

static midge_status fill_channels(midge_node *node, const midge_recipe *recipe, void *constant) {
    const midge_quantization quantization = midge_node_quantization(node, recipe->argument);
    midge_channel_scale *channels = constant;
    for (int32_t i = 0; i < (int32_t)quantization.scales.count; i++) {
        channels[i] = (midge_channel_scale){midge_quantization_scale(&quantization, i),
                                            midge_quantization_zero_point(&quantization, i)};
    }
    return MIDGE_OK;
}

// `quantized` is the input when dequantising, and the output when quantising.
static midge_status emit_by_channel(midge_node *node, const midge_step_kind *kind,
                                    const midge_tensor *quantized, midge_operand from,
                                    midge_operand to) {
    if (!quantized->bytes)
        return node->emit_status;
    const midge_quantization quantization = midge_node_quantization(node, quantized);
    const midge_shape *shape = &quantized->shape;
    const int32_t count = midge_shape_count(shape);
    const uint32_t channels = quantization.scales.count;
    const midge_quantize_params params = {
        .type = (int32_t)quantized->type,
        .count = (uint32_t)count,
        .channels = channels,
        .run =
            (uint32_t)(channels > 1 ? midge_shape_product(shape, quantization.axis + 1, shape->rank)
                                    : count),
    };
    const midge_recipe scales = {
        .fill = fill_channels,
        .argument = quantized,
        .variant = kind == &midge_step_quantize,
        .bytes = midge_saturate_size((uint64_t)channels * sizeof(midge_channel_scale)),
    };
    const midge_operand operands[] = {from, to, midge_derive(node, &scales)};
    return midge_emit(node, kind, &params, sizeof params, operands);
}

midge_operand midge_float32_scratch(midge_node *node, const midge_tensor *tensor) {
    return midge_scratch(node, (uint64_t)midge_shape_count(&tensor->shape) * sizeof(float));
}

midge_status midge_emit_dequantize(midge_node *node, const midge_tensor *input,
                                   midge_operand reals) {
    return emit_by_channel(node, &midge_step_dequantize, input, midge_operand_of(node, input),
                           reals);
}

midge_status midge_emit_quantize(midge_node *node, midge_operand reals) {
    const midge_tensor output = midge_node_output(node, 0);
    return emit_by_channel(node, &midge_step_quantize, &output, reals,
                           midge_operand_of(node, &output));
}

midge_status midge_emit_dequantized(midge_node *node, const midge_step_kind *kind,
                                    const void *params, size_t params_size) {
    const midge_tensor input = midge_node_input(node, 0), output = midge_node_output(node, 0);
    const midge_operand reals[] = {midge_float32_scratch(node, &input),
                                   midge_float32_scratch(node, &output)};
    MIDGE_TRY(midge_emit_dequantize(node, &input, reals[0]));
    MIDGE_TRY(midge_emit(node, kind, params, params_size, reals));
    return midge_emit_quantize(node, reals[1]);
}

static midge_status lower_quantize_f32(midge_node *node) {
    const midge_operand reals = midge_input_operand(node, 0);
    // The step works from first to last, so the integers can overwrite the floats.
    if (node->graph->settings->max_tensor_bytes)
        midge_allow_overlap(node, midge_output_operand(node, 0), reals,
                            (midge_overlap){0, (int32_t)midge_node_input_bytes(node, 0)});
    return midge_emit_quantize(node, reals);
}

static midge_status lower_quantize_q8(midge_node *node) {
    const bool is_table = midge_type_in(midge_node_output_type(node, 0), MIDGE_SET_Q8);
    return is_table ? midge_lower_lines_q8(node) : midge_lower_lines(node);
}

midge_status midge_lower_dequantize_integers(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_operand from = midge_operand_of(node, &input);
    return emit_by_channel(node, &midge_step_dequantize, &input, from,
                           midge_output_operand(node, 0));
}

midge_status midge_lower_dequantize_f16(midge_node *node) {
    const midge_count_params params = {(uint32_t)(midge_node_input_bytes(node, 0) / 2)};
    return midge_emit_unary(node, &midge_step_dequantize_f16, &params, sizeof params);
}

static midge_status lower_dequantize_any(midge_node *node) {
    const bool is_integer = midge_type_in(midge_node_input_type(node, 0), SET_PACKED);
    return is_integer ? midge_lower_dequantize_integers(node) : midge_lower_cast(node);
}

// Limits of QUANTIZE: only an output from float32 may have a scale for each channel.
static const midge_op_def quantize_def = {TFL_OP_QUANTIZE, {1, 1, 1}, .prepare = prepare_quantize};
// Limits of DEQUANTIZE: blockwise scales are not supported.
static const midge_op_def dequantize_def = {
    TFL_OP_DEQUANTIZE, {1, 1, 1}, .expands_weights = true, .prepare = midge_prepare_dequantize};

const midge_operator midge_op_quantize_f32 = {&quantize_def, MIDGE_SET_F32,
                                              .lower = lower_quantize_f32};
const midge_operator midge_op_quantize_q8 = {&quantize_def, MIDGE_SET_Q8,
                                             .lower = lower_quantize_q8};
const midge_operator midge_op_quantize_q16 = {&quantize_def, MIDGE_SET_Q16,
                                              .lower = midge_lower_lines};
const midge_operator midge_op_quantize_any = {&quantize_def, QUANTIZE_I32,
                                              .lower = midge_lower_lines};

const midge_operator midge_op_dequantize_q8 = {&dequantize_def, MIDGE_SET_Q8,
                                               .lower = midge_lower_dequantize_integers};
const midge_operator midge_op_dequantize_q16 = {&dequantize_def, MIDGE_SET_Q16,
                                                .lower = midge_lower_dequantize_integers};
const midge_operator midge_op_dequantize_f16 = {&dequantize_def, MIDGE_SET(MIDGE_FLOAT16),
                                                .lower = midge_lower_dequantize_f16};
const midge_operator midge_op_dequantize_any = {&dequantize_def, SET_DEQUANTIZE_ANY,
                                                .lower = lower_dequantize_any};
