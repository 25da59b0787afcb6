// CONV_2D and DEPTHWISE_CONV_2D.

#include "ops/nn/weighted.h"
#include "ops/nn/window.h"

// The two operators keep the same options in different tables.
typedef struct {
    midge_field padding, stride_y, stride_x, dilation_y, dilation_x, activation;
} option_fields;

static midge_status check_ranks(midge_node *node, const midge_tensor *input,
                                const midge_tensor *weights) {
    MIDGE_TRY(midge_expect_rank(node, input, 4));
    return midge_expect_rank(node, weights, 4);
}

static midge_status mismatch(midge_node *node, const midge_tensor *input,
                             const midge_tensor *weights) {
    return midge_invalid_tensor(node, weights, "has shape %p, which does not fit %d input channels",
                                midge_as_text(&weights->shape), (int)input->shape.dims[3]);
}

// The caller has set the channel counts in the node's options.
static midge_status read_window(midge_node *node, const option_fields *fields,
                                const midge_tensor *input, const midge_tensor *weights) {
    midge_convolution_options *options = node->options;
    midge_window *window = &options->shape.window;
    window->y = (midge_window_axis){.taps = weights->shape.dims[1],
                                    .stride = midge_option(node, fields->stride_y),
                                    .dilation = midge_option(node, fields->dilation_y)};
    window->x = (midge_window_axis){.taps = weights->shape.dims[2],
                                    .stride = midge_option(node, fields->stride_x),
                                    .dilation = midge_option(node, fields->dilation_x)};
    MIDGE_TRY(
        midge_prepare_window(node, input, fields->padding, options->shape.output_channels, window));
    return midge_read_activation(node, fields->activation, &options->weighted.range);
}

// Whether each output pixel comes from all the channels of its own input pixel, and nothing else.
static bool acts_as_matrix_product(const midge_convolution *shape) {
    return shape->group_inputs == shape->input_channels && midge_is_one_to_one(&shape->window.y) &&
           midge_is_one_to_one(&shape->window.x);
}

// Treats each pixel as a separate image. A hybrid convolution quantises each image with one scale,
// so each pixel then gets its own scale, and a large pixel costs the others no precision.
static midge_window pixels_as_images(const midge_window *window) {
    const midge_window_axis single = {1, 1, 1, 1, 1, 0};
    return (midge_window){(int32_t)midge_window_pixels(window), single, single};
}

static MIDGE_OWN_FRAME midge_status read_conv_shape(midge_node *node) {
    static const option_fields fields = {
        TFL_CONV2D_OPTIONS_PADDING,           TFL_CONV2D_OPTIONS_STRIDE_H,
        TFL_CONV2D_OPTIONS_STRIDE_W,          TFL_CONV2D_OPTIONS_DILATION_H_FACTOR,
        TFL_CONV2D_OPTIONS_DILATION_W_FACTOR, TFL_CONV2D_OPTIONS_FUSED_ACTIVATION_FUNCTION,
    };
    const midge_tensor input = midge_weighted_input(node);
    const midge_tensor weights = midge_weighted_weights(node);
    MIDGE_TRY(check_ranks(node, &input, &weights));
    const int32_t inputs = input.shape.dims[3];
    const int32_t outputs = weights.shape.dims[0];
    const int32_t depth = weights.shape.dims[3];
    if (inputs == 0 || depth == 0 || inputs % depth != 0 || outputs % (inputs / depth) != 0)
        return mismatch(node, &input, &weights);

    midge_convolution_options *options = node->options;
    options->shape = (midge_convolution){
        .input_channels = inputs,
        .output_channels = outputs,
        .group_inputs = depth,
        .group_outputs = outputs / (inputs / depth),
        .channel_stride = midge_shape_product(&weights.shape, 1, 4),
        .tap_stride = depth,
    };
    return read_window(node, &fields, &input, &weights);
}

static midge_status prepare_conv(midge_node *node) {
    midge_convolution_options *options = node->options;
    MIDGE_TRY(read_conv_shape(node));
    MIDGE_TRY(midge_prepare_weighted(node, MIDGE_GEOMETRY_CONVOLUTION, 0));
    if (options->weighted.scheme == MIDGE_SCHEME_HYBRID && acts_as_matrix_product(&options->shape))
        options->shape.window = pixels_as_images(&options->shape.window);
    midge_read_bias_type(node, TFL_CONV2D_OPTIONS_QUANTIZED_BIAS_TYPE);
    return MIDGE_OK;
}

// The depth multiplier in the options is unreliable, so it is derived from the shapes instead.
static MIDGE_OWN_FRAME midge_status read_depthwise_shape(midge_node *node) {
    static const option_fields fields = {
        TFL_DEPTHWISE_CONV2D_OPTIONS_PADDING,
        TFL_DEPTHWISE_CONV2D_OPTIONS_STRIDE_H,
        TFL_DEPTHWISE_CONV2D_OPTIONS_STRIDE_W,
        TFL_DEPTHWISE_CONV2D_OPTIONS_DILATION_H_FACTOR,
        TFL_DEPTHWISE_CONV2D_OPTIONS_DILATION_W_FACTOR,
        TFL_DEPTHWISE_CONV2D_OPTIONS_FUSED_ACTIVATION_FUNCTION,
    };
    const midge_tensor input = midge_weighted_input(node);
    const midge_tensor weights = midge_weighted_weights(node);
    MIDGE_TRY(check_ranks(node, &input, &weights));
    const int32_t inputs = input.shape.dims[3];
    const int32_t outputs = weights.shape.dims[3];
    if (weights.shape.dims[0] != 1 || inputs == 0 || outputs % inputs != 0)
        return mismatch(node, &input, &weights);

    midge_convolution_options *options = node->options;
    options->shape = (midge_convolution){
        .input_channels = inputs,
        .output_channels = outputs,
        .group_inputs = 1,
        .group_outputs = outputs / inputs,
        .channel_stride = 1,
        .tap_stride = outputs,
    };
    return read_window(node, &fields, &input, &weights);
}

static midge_status prepare_depthwise(midge_node *node) {
    MIDGE_TRY(read_depthwise_shape(node));
    return midge_prepare_weighted(node, MIDGE_GEOMETRY_CONVOLUTION, 3);
}

static midge_status lower_convolution_f32(midge_node *node) {
    const midge_convolution_options *options = node->options;
    const midge_convolution_params params = {{.f32 = options->weighted.range}, options->shape};
    return midge_emit_weighted_f32(node, &midge_step_convolution_f32, &params, sizeof params);
}

static midge_status lower_convolution_q8(midge_node *node) {
    const midge_convolution_options *options = node->options;
    const midge_convolution_params params = {{.q8 = midge_weighted_q8_of(node)}, options->shape};
    return midge_emit_weighted_integers(node, &midge_step_convolution_q8, &params, sizeof params);
}

const midge_op_def midge_conv_2d_def = {TFL_OP_CONV_2D,
                                        {2, 3, 1},
                                        .is_costly = true,
                                        .options_size = sizeof(midge_convolution_options),
                                        .prepare = prepare_conv};
const midge_op_def midge_depthwise_conv_2d_def = {TFL_OP_DEPTHWISE_CONV_2D,
                                                  {2, 3, 1},
                                                  .is_costly = true,
                                                  .options_size = sizeof(midge_convolution_options),
                                                  .prepare = prepare_depthwise};

const midge_operator midge_op_conv_2d_f32 = {&midge_conv_2d_def, MIDGE_SET_F32, MIDGE_SET_F32,
                                             .lower = lower_convolution_f32};
const midge_operator midge_op_conv_2d_f16 = {&midge_conv_2d_def, MIDGE_SET_FLOATS, MIDGE_SET_F16,
                                             .lower = midge_lower_layer_real};
const midge_operator midge_op_conv_2d_hybrid = {&midge_conv_2d_def, MIDGE_SET_F32,
                                                MIDGE_SET_Q8 | MIDGE_SET_Q4,
                                                .lower = midge_lower_layer_hybrid};
const midge_operator midge_op_conv_2d_q4 = {&midge_conv_2d_def, MIDGE_SET_I8, MIDGE_SET_Q4,
                                            .lower = midge_lower_layer_integer};
const midge_operator midge_op_conv_2d_q8 = {&midge_conv_2d_def, MIDGE_SET_Q8, MIDGE_SET_Q8,
                                            .lower = lower_convolution_q8};
const midge_operator midge_op_conv_2d_q16 = {&midge_conv_2d_def, MIDGE_SET_Q16,
                                             MIDGE_SET_I8 | MIDGE_SET_Q4,
                                             .lower = midge_lower_layer_integer};

const midge_operator midge_op_depthwise_conv_2d_f32 = {
    &midge_depthwise_conv_2d_def, MIDGE_SET_F32, MIDGE_SET_F32, .lower = lower_convolution_f32};
const midge_operator midge_op_depthwise_conv_2d_f16 = {
    &midge_depthwise_conv_2d_def, MIDGE_SET_FLOATS, MIDGE_SET_F16, .lower = midge_lower_layer_real};
const midge_operator midge_op_depthwise_conv_2d_hybrid = {
    &midge_depthwise_conv_2d_def, MIDGE_SET_F32, MIDGE_SET_Q8 | MIDGE_SET_Q4,
    .lower = midge_lower_layer_hybrid};
const midge_operator midge_op_depthwise_conv_2d_q4 = {
    &midge_depthwise_conv_2d_def, MIDGE_SET_I8, MIDGE_SET_Q4, .lower = midge_lower_layer_integer};
const midge_operator midge_op_depthwise_conv_2d_q8 = {&midge_depthwise_conv_2d_def, MIDGE_SET_Q8,
                                                      MIDGE_SET_Q8, .lower = lower_convolution_q8};
const midge_operator midge_op_depthwise_conv_2d_q16 = {&midge_depthwise_conv_2d_def, MIDGE_SET_Q16,
                                                       MIDGE_SET_I8 | MIDGE_SET_Q4,
                                                       .lower = midge_lower_layer_integer};
