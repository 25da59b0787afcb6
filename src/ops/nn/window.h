// The geometry of convolutions and pooling, from their options.

#ifndef MIDGE_OPS_NN_WINDOW_H
#define MIDGE_OPS_NN_WINDOW_H

#include "ops/op.h"
#include "steps/nn/window.h"

// Completes a window whose taps, strides and dilations are set. Checks those, fills in the rest
// from `input` and the option `padding`, and sets the output's shape.
midge_status midge_prepare_window(midge_node *node, const midge_tensor *input, midge_field padding,
                                  int32_t output_channels, midge_window *window);

// Like midge_prepare_window for one axis, but leaves the output alone. `padding` is a
// TFL_PADDING_*.
midge_status midge_place_axis(midge_node *node, int32_t padding, int32_t input,
                              midge_window_axis *axis);

// Reads MediaPipe's options, which are the first `count` int32 fields of a C struct. fields[0] is
// the padding, and is converted to a TFL_PADDING_*.
midge_status midge_read_mediapipe_options(midge_node *node, uint32_t count, int32_t *fields);

midge_status midge_expect_channels(midge_node *node, const midge_tensor *images, int32_t channels);

// Transposed convolutions -------------------------------------------------------------------------

// Reads the output's shape from the first input.
midge_status midge_read_transposed_shape(midge_node *node, int32_t rank, midge_shape *shape);

// Checks the batches and channels of `input` and `shape`, and gives the output that shape.
midge_status midge_set_transposed_output(midge_node *node, const midge_tensor *input,
                                         const midge_shape *shape, int32_t input_channels,
                                         int32_t output_channels);

midge_status midge_place_transposed_axis(midge_node *node, int32_t padding, int32_t input,
                                         int32_t output, midge_window_axis *axis);

#endif
