// CONV_3D and CONV_3D_TRANSPOSE.

#include "ops/nn/weighted.h"
#include "ops/nn/window.h"

// Checks the ranks, and reads the options that both operators share.
static midge_status start_convolution_3d(midge_node *node) {
    static const midge_field strides[] = {TFL_CONV3D_OPTIONS_STRIDE_D, TFL_CONV3D_OPTIONS_STRIDE_H,
                                          TFL_CONV3D_OPTIONS_STRIDE_W};
    static const midge_field dilations[] = {TFL_CONV3D_OPTIONS_DILATION_D_FACTOR,
                                            TFL_CONV3D_OPTIONS_DILATION_H_FACTOR,
                                            TFL_CONV3D_OPTIONS_DILATION_W_FACTOR};
    const midge_tensor input = midge_weighted_input(node);
    const midge_tensor weights = midge_weighted_weights(node);
    MIDGE_TRY(midge_expect_rank(node, &input, 5));
    MIDGE_TRY(midge_expect_rank(node, &weights, 5));

    midge_convolution_3d_options *options = node->options;
    options->batches = input.shape.dims[0];
    options->input_channels = input.shape.dims[4];
    for (int i = 0; i < 3; i++)
        options->axes[i] = (midge_window_axis){.taps = weights.shape.dims[i],
                                               .stride = midge_option(node, strides[i]),
                                               .dilation = midge_option(node, dilations[i])};
    return midge_read_activation(node, TFL_CONV3D_OPTIONS_FUSED_ACTIVATION_FUNCTION,
                                 &options->weighted.range);
}

static midge_status prepare_forward(midge_node *node) {
    MIDGE_TRY(start_convolution_3d(node));
    const midge_tensor input = midge_weighted_input(node);
    const midge_tensor weights = midge_weighted_weights(node);
    MIDGE_TRY(midge_expect_channels(node, &input, weights.shape.dims[3]));

    midge_convolution_3d_options *options = node->options;
    midge_shape shape = input.shape;
    for (int i = 0; i < 3; i++) {
        MIDGE_TRY(midge_place_axis(node, midge_option(node, TFL_CONV3D_OPTIONS_PADDING),
                                   input.shape.dims[1 + i], &options->axes[i]));
        shape.dims[1 + i] = options->axes[i].output;
    }
    shape.dims[4] = weights.shape.dims[4];
    MIDGE_TRY(midge_node_set_output(node, 0, input.type, &shape));
    return midge_prepare_weighted(node, MIDGE_GEOMETRY_CONVOLUTION_3D, 4);
}

static midge_status prepare_transposed(midge_node *node) {
    MIDGE_TRY(start_convolution_3d(node));
    const midge_tensor input = midge_weighted_input(node);
    const midge_tensor weights = midge_weighted_weights(node);
    midge_shape shape;
    MIDGE_TRY(midge_read_transposed_shape(node, 5, &shape));
    MIDGE_TRY(midge_set_transposed_output(node, &input, &shape, weights.shape.dims[4],
                                          weights.shape.dims[3]));

    midge_convolution_3d_options *options = node->options;
    for (int i = 0; i < 3; i++)
        MIDGE_TRY(midge_place_transposed_axis(node, midge_option(node, TFL_CONV3D_OPTIONS_PADDING),
                                              input.shape.dims[1 + i], shape.dims[1 + i],
                                              &options->axes[i]));
    options->weighted.is_transposed = true;
    return midge_prepare_weighted(node, MIDGE_GEOMETRY_CONVOLUTION_3D, 3);
}

const midge_op_def midge_conv_3d_def = {TFL_OP_CONV_3D,
                                        {2, 3, 1},
                                        .is_costly = true,
                                        .options_size = sizeof(midge_convolution_3d_options),
                                        .prepare = prepare_forward};
const midge_op_def midge_conv_3d_transpose_def = {
    TFL_OP_CONV_3D_TRANSPOSE,
    {3, 4, 1},
    .is_costly = true,
    .data_input = 2,
    .options_size = sizeof(midge_convolution_3d_options),
    .prepare = prepare_transposed,
};

const midge_operator midge_op_conv_3d = {&midge_conv_3d_def, MIDGE_SET_F32, MIDGE_SET_F32,
                                         .lower = midge_lower_layer_f32};
const midge_operator midge_op_conv_3d_transpose = {&midge_conv_3d_transpose_def, MIDGE_SET_F32,
                                                   MIDGE_SET_F32, .lower = midge_lower_layer_f32};
