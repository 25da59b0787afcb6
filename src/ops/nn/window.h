// The geometry of convolutions and pooling, from their options.

#ifndef MIDGE_OPS_NN_WINDOW_H
#define MIDGE_OPS_NN_WINDOW_H

#include "ops/op.h"
#include "steps/window.h"

// Takes a window whose taps, strides and dilations are set. Checks them, fills in the rest from
// `input` and the option `padding`, and gives the output its shape.
midge_status midge_prepare_window(midge_node *node, const midge_tensor *input, midge_field padding,
                                  int32_t output_channels, midge_window *window);

#endif
