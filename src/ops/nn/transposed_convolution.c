// TRANSPOSE_CONV, and MediaPipe's Convolution2DTransposeBias, which dates from before
// TRANSPOSE_CONV had a bias.

#include <math.h>

#include "ops/nn/weighted.h"
#include "ops/nn/window.h"

// `strides` are y and x.
static midge_status prepare_transposed_convolution(midge_node *node, const midge_shape *shape,
                                                   int32_t padding, const int32_t strides[2]) {
    const midge_tensor input = midge_weighted_input(node);
    const midge_tensor weights = midge_weighted_weights(node);
    const int32_t inputs = weights.shape.dims[3];
    const int32_t outputs = weights.shape.dims[0];
    MIDGE_TRY(midge_set_transposed_output(node, &input, shape, inputs, outputs));

    midge_convolution_options *options = node->options;
    options->shape = (midge_convolution){
        .window.batches = input.shape.dims[0],
        .input_channels = inputs,
        .output_channels = outputs,
        .group_inputs = inputs,
        .group_outputs = outputs,
        .channel_stride = midge_shape_product(&weights.shape, 1, 4),
        .tap_stride = inputs,
    };
    midge_window_axis *axes[] = {&options->shape.window.y, &options->shape.window.x};
    for (int i = 0; i < 2; i++) {
        *axes[i] = (midge_window_axis){
            .taps = weights.shape.dims[1 + i], .stride = strides[i], .dilation = 1};
        MIDGE_TRY(midge_place_transposed_axis(node, padding, input.shape.dims[1 + i],
                                              shape->dims[1 + i], axes[i]));
    }
    options->weighted.is_transposed = true;
    return midge_prepare_weighted(node, MIDGE_GEOMETRY_CONVOLUTION, 0);
}

static midge_status check_transposed_ranks(midge_node *node) {
    const midge_tensor input = midge_weighted_input(node);
    const midge_tensor weights = midge_weighted_weights(node);
    MIDGE_TRY(midge_expect_rank(node, &input, 4));
    return midge_expect_rank(node, &weights, 4);
}

static midge_status prepare_builtin(midge_node *node) {
    midge_weighted *weighted = node->options;
    const int32_t strides[] = {midge_option(node, TFL_TRANSPOSE_CONV_OPTIONS_STRIDE_H),
                               midge_option(node, TFL_TRANSPOSE_CONV_OPTIONS_STRIDE_W)};
    midge_shape shape;
    MIDGE_TRY(check_transposed_ranks(node));
    MIDGE_TRY(midge_read_activation(node, TFL_TRANSPOSE_CONV_OPTIONS_FUSED_ACTIVATION_FUNCTION,
                                    &weighted->range));
    MIDGE_TRY(midge_read_transposed_shape(node, 4, &shape));
    MIDGE_TRY(prepare_transposed_convolution(
        node, &shape, midge_option(node, TFL_TRANSPOSE_CONV_OPTIONS_PADDING), strides));
    midge_read_bias_type(node, TFL_TRANSPOSE_CONV_OPTIONS_QUANTIZED_BIAS_TYPE);
    return MIDGE_OK;
}

// Returns the output's size on an axis. Several sizes are valid for one input size, and only the
// shapes in the file tell which is meant. That choice also applies to a resized input. If the
// file's shapes are not a valid pair, the output gets the size that the stride fits exactly.
static int32_t custom_extent(const midge_node *node, int32_t axis, bool pads, int64_t stride) {
    const midge_tensor input = midge_weighted_input(node);
    const midge_shape from = midge_file_tensor(&node->graph->file, input.index).shape;
    const midge_shape to =
        midge_file_tensor(&node->graph->file, midge_node_output_index(node, 0)).shape;

    // These sizes count outputs from the start of the last input's window.
    const int64_t least = pads ? 1 : midge_weighted_weights(node).shape.dims[axis];
    const int64_t declared = to.dims[axis] - (from.dims[axis] - 1) * stride;
    const bool fits =
        from.rank == 4 && to.rank == 4 && declared >= least && declared < least + stride;
    const int64_t tail = fits ? declared : (pads ? stride : least);
    return midge_saturate(MIDGE_MAX((input.shape.dims[axis] - 1) * stride + tail, 0));
}

static midge_status prepare_custom(midge_node *node) {
    enum { PADDING, STRIDE_X, STRIDE_Y, FIELD_COUNT };
    int32_t fields[FIELD_COUNT] = {0};
    MIDGE_TRY(midge_read_mediapipe_options(node, FIELD_COUNT, fields));
    MIDGE_TRY(check_transposed_ranks(node));

    const bool pads = fields[PADDING] == TFL_PADDING_SAME;
    const int32_t strides[] = {fields[STRIDE_Y], fields[STRIDE_X]};
    midge_shape shape = midge_weighted_input(node).shape;
    for (int32_t axis = 1; axis <= 2; axis++)
        shape.dims[axis] = custom_extent(node, axis, pads, strides[axis - 1]);
    shape.dims[3] = midge_weighted_weights(node).shape.dims[0];
    ((midge_weighted *)node->options)->range = (midge_range){-INFINITY, INFINITY};
    return prepare_transposed_convolution(node, &shape, fields[PADDING], strides);
}

const midge_op_def midge_transpose_conv_def = {TFL_OP_TRANSPOSE_CONV,
                                               {3, 4, 1},
                                               .is_costly = true,
                                               .data_input = 2,
                                               .options_size = sizeof(midge_convolution_options),
                                               .prepare = prepare_builtin};
const midge_op_def midge_transpose_conv_bias_def = {
    TFL_OP_CUSTOM,
    {2, 3, 1},
    .is_costly = true,
    .options_size = sizeof(midge_convolution_options),
    .custom_name = "Convolution2DTransposeBias",
    .prepare = prepare_custom,
};

const midge_operator midge_op_transpose_conv_f32 = {&midge_transpose_conv_def, MIDGE_SET_F32,
                                                    MIDGE_SET_F32, .lower = midge_lower_layer_f32};
const midge_operator midge_op_transpose_conv_f16 = {&midge_transpose_conv_def, MIDGE_SET_FLOATS,
                                                    MIDGE_SET_F16, .lower = midge_lower_layer_real};
const midge_operator midge_op_transpose_conv_hybrid = {
    &midge_transpose_conv_def, MIDGE_SET_F32, MIDGE_SET_I8, .lower = midge_lower_layer_hybrid};
const midge_operator midge_op_transpose_conv_q8 = {&midge_transpose_conv_def, MIDGE_SET_Q8,
                                                   MIDGE_SET_Q8, .lower = midge_lower_layer_q8};
const midge_operator midge_op_transpose_conv_q16 = {
    &midge_transpose_conv_def, MIDGE_SET_Q16, MIDGE_SET_I8, .lower = midge_lower_layer_integer};
const midge_operator midge_op_convolution_2d_transpose_bias = {
    &midge_transpose_conv_bias_def, MIDGE_SET_F32, MIDGE_SET_F32, .lower = midge_lower_layer_f32};
