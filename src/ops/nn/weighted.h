// What convolutions and fully connected layers share. Their inputs are data, weights and an
// optional bias, and their options are the parameters of their reference steps.

#ifndef MIDGE_OPS_NN_WEIGHTED_H
#define MIDGE_OPS_NN_WEIGHTED_H

#include "base/fixed_point.h"
#include "ops/op.h"
#include "steps/weighted.h"

extern const midge_op_def midge_conv_2d_def;
extern const midge_op_def midge_depthwise_conv_2d_def;
extern const midge_op_def midge_fully_connected_def;

// Checks types, the bias and quantisation. `channel_axis` is the weights' axis of output channels.
midge_status midge_prepare_weighted(midge_node *node, int32_t channel_axis, midge_field activation,
                                    midge_weighted_numbers *numbers);

// Emit a step of the given kind, with the node's options as its parameters.
midge_status midge_lower_weighted_f32(midge_node *node, const midge_step_kind *kind);
midge_status midge_lower_weighted_q8(midge_node *node, const midge_step_kind *kind);

// The scales of a quantised node, which give each channel's factor from a sum to an output.
typedef struct midge_weighted_scales {
    float input;
    float output;
    midge_quantization weights;
    bool product_is_float;
} midge_weighted_scales;

midge_weighted_scales midge_weighted_scales_of(const midge_node *node);
midge_multiplier midge_weighted_multiplier(const midge_weighted_scales *scales, int32_t channel);

#endif
