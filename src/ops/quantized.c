#include "ops/quantized.h"

#include <math.h>

#include "numeric/round.h"

midge_status midge_expect_zero_point_in_range(midge_node *node, const midge_tensor *tensor,
                                              int32_t zero_point) {
    const int64_t values = (int64_t)1 << MIDGE_MIN(midge_type_bits(tensor->type), 32);
    const int64_t min = midge_type_is_signed(tensor->type) ? -values / 2 : 0;
    if (zero_point >= min && zero_point < min + values)
        return MIDGE_OK;
    return midge_invalid_tensor(node, tensor, "has the zero point %d, which %s cannot hold",
                                (int)zero_point, midge_type_name(tensor->type));
}

midge_status midge_expect_channels_quantized(midge_node *node, const midge_tensor *tensor,
                                             bool allow_zero_scale) {
    const midge_quantization found = midge_node_quantization(node, tensor);
    const int32_t count = (int32_t)found.scales.count;
    if (found.has_details)
        return midge_unsupported_tensor(
            node, tensor, "has blockwise or custom quantisation, which is not supported");
    if (count == 0)
        return midge_invalid_tensor(node, tensor, "has type %s but no scale",
                                    midge_type_name(tensor->type));
    // The scales match the shape in the file, but a resize may have changed the shape.
    if (count > 1 && (found.axis >= tensor->shape.rank || tensor->shape.dims[found.axis] != count))
        return midge_invalid_tensor(node, tensor, "has %d scales along axis %d, but shape %p",
                                    (int)count, (int)found.axis, midge_as_text(&tensor->shape));

    for (int32_t channel = 0; channel < count; channel++) {
        const float scale = midge_quantization_scale(&found, channel);
        if (!isfinite(scale) || scale < 0.0f || (scale == 0.0f && !allow_zero_scale))
            return midge_invalid_tensor(node, tensor,
                                        "has a scale that is not positive and finite");
        MIDGE_TRY(midge_expect_zero_point_in_range(node, tensor,
                                                   midge_quantization_zero_point(&found, channel)));
    }
    return MIDGE_OK;
}

midge_status midge_expect_quantized(midge_node *node, const midge_tensor *tensor) {
    const uint32_t count = midge_node_quantization(node, tensor).scales.count;
    if (count > 1)
        return midge_unsupported_tensor(node, tensor, "has %u scales, expected 1", (unsigned)count);
    return midge_expect_channels_quantized(node, tensor, false);
}

midge_status midge_expect_quantized_io(midge_node *node) {
    const midge_tensor ends[] = {midge_node_input(node, 0), midge_node_output(node, 0)};
    for (size_t i = 0; i < MIDGE_COUNT(ends); i++) {
        if (ends[i].type != MIDGE_FLOAT32)
            MIDGE_TRY(midge_expect_quantized(node, &ends[i]));
    }
    return MIDGE_OK;
}

midge_status midge_expect_no_zero_points(midge_node *node, const midge_tensor *tensor) {
    const midge_quantization found = midge_node_quantization(node, tensor);
    for (int32_t i = 0; i < (int32_t)found.scales.count; i++) {
        const int32_t zero_point = midge_quantization_zero_point(&found, i);
        if (zero_point != 0)
            return midge_invalid_tensor(node, tensor, "has the zero point %d, expected 0",
                                        (int)zero_point);
    }
    return MIDGE_OK;
}

midge_status midge_expect_blocks(midge_node *node, const midge_tensor *matrix,
                                 const midge_blockwise *found, int32_t *blocks) {
    const int32_t length = matrix->shape.dims[1];
    if (found->has_extras)
        return midge_unsupported_tensor(
            node, matrix, "has blocks with zero points or a shape, which is not supported");
    if (found->block_size < 1 || length == 0 || length % found->block_size != 0)
        return midge_invalid_tensor(node, matrix, "has rows of %d, expected whole blocks of %d",
                                    (int)length, (int)found->block_size);
    if (!found->scales.data || !midge_type_in(found->scales.type, MIDGE_SET_FLOATS))
        return midge_invalid_tensor(node, matrix,
                                    "is blockwise, but its scales are not a constant of floats");
    *blocks = length / found->block_size;
    return midge_expect_count(node, &found->scales, matrix->shape.dims[0] * *blocks);
}

midge_status midge_expect_same_quantization(midge_node *node, const midge_tensor *tensor,
                                            const midge_tensor *other) {
    if (midge_quantized_alike(tensor, other))
        return MIDGE_OK;
    return midge_unsupported_tensor(node, tensor, "must have the scale and zero point of tensor %d",
                                    (int)other->index);
}

midge_status midge_expect_bias_scales(midge_node *node, const midge_tensor *bias, float input_scale,
                                      const midge_tensor *weights, float step) {
    if (bias->index < 0)
        return MIDGE_OK;
    const midge_quantization own = midge_node_quantization(node, bias),
                             theirs = midge_node_quantization(node, weights);
    const int32_t channels = (int32_t)midge_shape_count(&bias->shape);
    const int32_t count =
        own.scales.count == 1 ? channels : MIDGE_MIN((int32_t)own.scales.count, channels);
    for (int32_t i = 0; i < count; i++) {
        const float scale = midge_quantization_scale(&own, i);
        const float error = fabsf(scale - input_scale * midge_quantization_scale(&theirs, i));
        if (scale > 0.0f && error > 0.02f * scale &&
            (!bias->data || !midge_node_is_constant(node, bias) ||
             error * fabsf((float)midge_integer_at(bias, i)) > step))
            return midge_unsupported_tensor(
                node, bias, "is a bias, so its scale must be the input's times the weights'");
    }
    return MIDGE_OK;
}

midge_status midge_expect_scale_throughout(midge_node *node, float scale) {
    const midge_tensor wanted = {.type = midge_node_output_type(node, 0), .scale = scale};
    const uint32_t inputs = node->file.inputs.count;
    for (uint32_t i = 0; i <= inputs; i++) {
        const midge_tensor tensor =
            i < inputs ? midge_node_input(node, i) : midge_node_output(node, 0);
        if (!midge_quantized_alike(&tensor, &wanted))
            return midge_unsupported_tensor(
                node, &tensor, "has a scale or zero point that the operator cannot apply");
    }
    return MIDGE_OK;
}

midge_q8 midge_q8_format(midge_type type, int32_t zero_point) {
    const uint8_t flip = type == MIDGE_INT8 ? 0x80 : 0;
    return (midge_q8){flip, (uint8_t)((uint32_t)zero_point + flip), 0, UINT8_MAX};
}

static float bound_in_steps(float bound, float scale) {
    return midge_is_unbounded(bound) ? bound : midge_roundf(bound / scale);
}

midge_q8 midge_q8_within(const midge_tensor *tensor, midge_range range) {
    const midge_q8 whole = midge_q8_of(tensor);
    return (midge_q8){
        whole.flip, whole.zero_point,
        midge_q8_store_float(bound_in_steps(range.min, tensor->scale), whole) ^ whole.flip,
        midge_q8_store_float(bound_in_steps(range.max, tensor->scale), whole) ^ whole.flip};
}

midge_q16 midge_q16_within(const midge_tensor *tensor, midge_range range) {
    const midge_q16 whole = midge_q16_of(tensor);
    return (midge_q16){whole.zero_point,
                       midge_q16_store_float(bound_in_steps(range.min, tensor->scale), whole),
                       midge_q16_store_float(bound_in_steps(range.max, tensor->scale), whole)};
}

midge_status midge_expect_symmetric(midge_node *node, const midge_tensor *tensor) {
    MIDGE_TRY(midge_expect_quantized(node, tensor));
    return midge_expect_no_zero_points(node, tensor);
}

midge_status midge_expect_fixed_output(midge_node *node, int32_t steps, int32_t zero_point) {
    const midge_tensor output = midge_node_output(node, 0);
    if (output.zero_point == zero_point && fabsf(output.scale * (float)steps - 1) <= 0.001f)
        return MIDGE_OK;
    return midge_invalid_tensor(node, &output, "must have the scale 1/%d and zero point %d",
                                (int)steps, (int)zero_point);
}

bool midge_is_power_of_two(float scale, int *exponent) {
    const float fraction = frexpf(scale, exponent);
    *exponent -= fraction < 0.75f;
    return fraction < 0.5003467f || fraction > 0.9993071f;
}
