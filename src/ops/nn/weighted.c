// Choosing a node's scheme, and checking that its types and quantisation suit it.

#include "ops/nn/weighted.h"

#include "ops/quantized.h"

static bool is_matrix_product(const midge_weighted *weighted) {
    return weighted->geometry == MIDGE_GEOMETRY_FULLY_CONNECTED ||
           weighted->geometry == MIDGE_GEOMETRY_MATMUL;
}

static midge_scheme scheme_of(midge_weighted_types types) {
    if (types.input == MIDGE_FLOAT32)
        return midge_type_in(types.weights, MIDGE_SET_FLOATS) ? MIDGE_SCHEME_F32
                                                              : MIDGE_SCHEME_HYBRID;
    if (midge_type_in(types.input, MIDGE_SET_F16))
        return MIDGE_SCHEME_F16;
    if (types.output != types.input || types.weights == MIDGE_INT16)
        return MIDGE_SCHEME_MIXED;
    return types.input == MIDGE_INT16 ? MIDGE_SCHEME_Q16 : MIDGE_SCHEME_Q8;
}

static MIDGE_OWN_FRAME midge_status check_bias(midge_node *node, const midge_weighted *weighted) {
    const midge_tensor bias = midge_weighted_bias(node);
    if (bias.type == MIDGE_TYPE_NONE)
        return MIDGE_OK;
    const midge_weighted_types types = weighted->types;
    const bool is_real = midge_type_in(types.input, MIDGE_SET_FLOATS);
    const bool is_narrow =
        midge_type_in(types.weights, MIDGE_SET_F16) && bias.type == types.weights;
    const bool is_wide =
        types.input == MIDGE_INT16 && (bias.type == MIDGE_INT64 || bias.type == MIDGE_INT16);
    if (!is_narrow && !is_wide)
        MIDGE_TRY(midge_expect_type(node, &bias, is_real ? MIDGE_FLOAT32 : MIDGE_INT32));
    return midge_expect_count(node, &bias, weighted->channels);
}

static midge_status check_blockwise(midge_node *node, midge_weighted *weighted,
                                    const midge_tensor *weights, const midge_blockwise *found) {
    int32_t blocks = 0;
    MIDGE_TRY(midge_expect_blocks(node, weights, found, &blocks));
    if (blocks > UINT16_MAX)
        return midge_unsupported_tensor(node, weights, "has more than %d blocks in a row",
                                        UINT16_MAX);
    weighted->blocks = (uint16_t)blocks;
    weighted->is_per_channel = true;
    return MIDGE_OK;
}

static midge_status check_weight_quantization(midge_node *node, midge_weighted *weighted,
                                              int32_t channel_axis) {
    const midge_tensor weights = midge_weighted_weights(node);
    const bool is_hybrid = weighted->scheme == MIDGE_SCHEME_HYBRID;
    midge_blockwise blockwise;
    if (is_hybrid && weighted->geometry == MIDGE_GEOMETRY_FULLY_CONNECTED &&
        midge_file_blockwise(&node->graph->file, weights.index, &blockwise))
        return check_blockwise(node, weighted, &weights, &blockwise);

    MIDGE_TRY(midge_expect_channels_quantized(node, &weights, true));
    const midge_quantization found = midge_node_quantization(node, &weights);
    weighted->is_per_channel = found.scales.count > 1;
    if (weighted->is_per_channel && (weights.type == MIDGE_UINT8 || found.axis != channel_axis))
        return midge_unsupported_tensor(
            node, &weights, "is %s with scales along axis %d, expected a signed type and axis %d",
            midge_type_name(weights.type), (int)found.axis, (int)channel_axis);

    // TensorFlow Lite's older kernels allow a zero point in the weights. They also round the
    // product of the scales to float, which changes a few results.
    const bool is_older =
        weights.type == MIDGE_UINT8 || (is_matrix_product(weighted) && !weighted->is_per_channel);
    weighted->product_is_float = is_older;
    if (is_older && !is_hybrid && !midge_type_in(weights.type, MIDGE_SET_Q4))
        return MIDGE_OK;
    return midge_expect_no_zero_points(node, &weights);
}

static MIDGE_OWN_FRAME midge_status check_integers(midge_node *node,
                                                   const midge_weighted *weighted) {
    const midge_tensor weights = midge_weighted_weights(node);
    const midge_tensor ends[] = {midge_weighted_input(node), midge_node_output(node, 0)};
    if (midge_type_in(weights.type, MIDGE_SET_Q8) && midge_type_in(ends[0].type, MIDGE_SET_Q8))
        MIDGE_TRY(midge_expect_type(node, &weights, ends[0].type));
    for (size_t i = 0; i < MIDGE_COUNT(ends); i++)
        MIDGE_TRY(weighted->types.input == MIDGE_INT16 ? midge_expect_symmetric(node, &ends[i])
                                                       : midge_expect_quantized(node, &ends[i]));
    return MIDGE_OK;
}

// An int32 output is the plain sum of the stored values' products. If it declares a scale, that
// must be the input's scale times the weights'.
static MIDGE_OWN_FRAME midge_status check_plain_sums(midge_node *node) {
    const midge_tensor input = midge_weighted_input(node), weights = midge_weighted_weights(node);
    const midge_tensor output = midge_node_output(node, 0);
    MIDGE_TRY(midge_expect_type(node, &weights, input.type));
    if (output.scale == 0.0f)
        return MIDGE_OK;
    MIDGE_TRY(midge_expect_no_zero_points(node, &input));
    MIDGE_TRY(midge_expect_no_zero_points(node, &weights));
    const midge_tensor sums = {.type = MIDGE_INT32, .scale = input.scale * weights.scale};
    if (midge_quantized_alike(&output, &sums))
        return MIDGE_OK;
    return midge_unsupported_tensor(
        node, &output, "must have the product of the inputs' scales, and no zero point");
}

static MIDGE_OWN_FRAME midge_status check_bias_scales(midge_node *node) {
    const midge_tensor weights = midge_weighted_weights(node), bias = midge_weighted_bias(node);
    return midge_expect_bias_scales(node, &bias,
                                    midge_node_input_scale(node, node->def->data_input), &weights,
                                    midge_node_output_scale(node, 0));
}

static MIDGE_OWN_FRAME int32_t count_output_channels(const midge_node *node, int32_t channel_axis) {
    return midge_node_input_shape(node, 1).dims[channel_axis];
}

midge_status midge_prepare_weighted(midge_node *node, midge_geometry geometry,
                                    int32_t channel_axis) {
    midge_weighted *weighted = node->options;
    const midge_weighted_types types = {
        .input = (uint8_t)midge_node_input_type(node, node->def->data_input),
        .weights = (uint8_t)midge_node_input_type(node, 1),
        .bias = (uint8_t)midge_node_input_type(node, midge_bias_position(node)),
        .output = (uint8_t)midge_node_output_type(node, 0),
    };
    const midge_scheme scheme = scheme_of(types);
    weighted->channels = count_output_channels(node, channel_axis);
    weighted->blocks = 1;
    weighted->types = types;
    weighted->scheme = scheme;
    weighted->geometry = geometry;
    weighted->is_wide =
        types.input == MIDGE_INT16 && (types.bias != MIDGE_INT32 || types.weights == MIDGE_INT16);
    MIDGE_TRY(check_bias(node, weighted));
    if (scheme == MIDGE_SCHEME_F32 || scheme == MIDGE_SCHEME_F16)
        return MIDGE_OK;
    if (types.output == MIDGE_INT32)
        return check_plain_sums(node);

    // Hybrid and shuffled weights store int8 in a uint8 tensor, from before the format had int8.
    if (types.weights == MIDGE_UINT8 && (scheme == MIDGE_SCHEME_HYBRID || weighted->is_shuffled))
        weighted->types.weights = MIDGE_INT8;
    if (scheme == MIDGE_SCHEME_HYBRID)
        return check_weight_quantization(node, weighted, channel_axis);
    MIDGE_TRY(check_integers(node, weighted));
    MIDGE_TRY(check_weight_quantization(node, weighted, channel_axis));
    return check_bias_scales(node);
}

void midge_read_bias_type(midge_node *node, midge_field field) {
    midge_weighted *weighted = node->options;
    if (weighted->scheme == MIDGE_SCHEME_Q16 && weighted->types.bias == MIDGE_TYPE_NONE)
        weighted->is_wide = midge_option(node, field) != TFL_TENSOR_TYPE_INT32;
}
