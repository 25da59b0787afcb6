// The shared code of convolutions and matrix products, and all that a back end needs to know about
// them.
//
// The options of each such node start with a midge_weighted, which describes its arithmetic. The
// node's geometry follows.

#ifndef MIDGE_OPS_NN_WEIGHTED_H
#define MIDGE_OPS_NN_WEIGHTED_H

#include "numeric/fixed_point.h"
#include "ops/op.h"
#include "steps/nn/weighted.h"

typedef enum midge_scheme {
    MIDGE_SCHEME_F32,    // float32 in and out, with float weights of any width.
    MIDGE_SCHEME_F16,    // float16 or bfloat16 throughout, summed in float32.
    MIDGE_SCHEME_HYBRID, // float32 in and out, with integer weights. See numeric/hybrid.h.
    MIDGE_SCHEME_Q8,     // int8 or uint8 in and out, with weights of at most 8 bits.
    MIDGE_SCHEME_Q16,    // int16 in and out, with weights of at most 8 bits.
    MIDGE_SCHEME_MIXED,  // int16 weights, or an integer output that is wider than the input.
} midge_scheme;

// Says which of the *_options structs below holds a node's options.
typedef enum midge_geometry {
    MIDGE_GEOMETRY_CONVOLUTION,
    MIDGE_GEOMETRY_CONVOLUTION_3D,
    MIDGE_GEOMETRY_FULLY_CONNECTED,
    MIDGE_GEOMETRY_MATMUL,
} midge_geometry;

// This uses bit fields because, in a caller's buffer, the nodes' options decide how much memory a
// small model needs.
typedef struct midge_weighted {
    midge_range range; // The fused activation's bounds.
    int32_t channels;  // The number of output channels.
    // The types as steps read them. An omitted bias has MIDGE_TYPE_NONE.
    midge_weighted_types types;
    uint16_t blocks; // Scales per channel: 1, unless the weights are blockwise.
    unsigned scheme : 3;
    unsigned geometry : 2;
    unsigned curve : 2;        // A midge_weighted_curve. Only a hybrid FULLY_CONNECTED has one.
    bool is_per_channel : 1;   // Whether each output channel has its own scales.
    bool is_wide : 1;          // Sums go through midge_rescale_wide, not midge_rescale_sum.
    bool product_is_float : 1; // The input and weight scales are multiplied in float, not double.
    bool is_shuffled : 1;      // The weights are stored in tiles.
    // If set, tap t of input i adds to output i * stride + t * dilation - padding.
    bool is_transposed : 1;
} midge_weighted;

// Operators ---------------------------------------------------------------------------------------

typedef struct midge_convolution_options {
    midge_weighted weighted;
    midge_convolution shape;
} midge_convolution_options;

extern const midge_op_def midge_conv_2d_def;           // Weights [output, y, x, input / groups].
extern const midge_op_def midge_depthwise_conv_2d_def; // [1, y, x, output].
extern const midge_op_def midge_transpose_conv_def;    // [output, y, x, input].
// Convolution2DTransposeBias, with the weights of TRANSPOSE_CONV.
extern const midge_op_def midge_transpose_conv_bias_def;

typedef struct midge_convolution_3d_options {
    midge_weighted weighted;
    int32_t batches;
    int32_t input_channels;
    midge_window_axis axes[3]; // z, y and x.
} midge_convolution_3d_options;

extern const midge_op_def midge_conv_3d_def;           // Weights [z, y, x, input, output].
extern const midge_op_def midge_conv_3d_transpose_def; // [z, y, x, output, input].

typedef struct midge_fully_connected_options {
    midge_weighted weighted;
    midge_fully_connected shape;
} midge_fully_connected_options;

extern const midge_op_def midge_fully_connected_def; // Weights [output, input].

// Shuffled weights lie in row-major tiles of this many outputs and inputs.
enum { MIDGE_SHUFFLED_OUTPUTS = 4, MIDGE_SHUFFLED_INPUTS = 16 };

typedef struct midge_matmul_options {
    midge_weighted weighted;
    midge_fully_connected shape; // The shape of one matrix product.
    bool transposes_input;       // The input's matrices are [input, row] rather than [row, input].
    // The weights' matrices are [output, input] rather than [input, output].
    bool transposes_weights;
    // The loop over the output's matrices. The strides for MIDGE_LAYER_INPUT and
    // MIDGE_LAYER_WEIGHTS count whole matrices, and are 0 along broadcast axes.
    midge_loop batches;
} midge_matmul_options;

extern const midge_op_def midge_batch_matmul_def; // Its second input counts as weights.

// A prepared node ---------------------------------------------------------------------------------

static inline const midge_weighted *midge_weighted_of(const midge_node *node) {
    return node->options;
}

// The data is input 0, or input 2 in transposed convolutions whose input 0 is the output's shape.
static inline midge_tensor midge_weighted_input(const midge_node *node) {
    return midge_node_input(node, node->def->data_input);
}

static inline midge_tensor midge_weighted_weights(const midge_node *node) {
    return midge_node_input(node, 1);
}

static inline uint32_t midge_bias_position(const midge_node *node) {
    return node->def->data_input ? 3 : 2;
}

static inline midge_tensor midge_weighted_bias(const midge_node *node) {
    return midge_node_input(node, midge_bias_position(node));
}

// The number formats of a node. The first function is for MIDGE_SCHEME_Q8, and the second for any
// integer scheme. The weights' format describes the weights as they are stored.
midge_weighted_q8 midge_weighted_q8_of(const midge_node *node);
midge_weighted_integer midge_weighted_integer_of(const midge_node *node);

// The scales of a hybrid or integer node.
typedef struct midge_weighted_scales {
    const midge_weighted *weighted;
    float input;
    float output;
    const void *weights; // In the file, as [channel, block].
    midge_type weights_type;
} midge_weighted_scales;

midge_weighted_scales midge_weighted_scales_of(const midge_node *node);
float midge_weight_scale(const midge_weighted_scales *scales, int32_t channel, int32_t block);

// The multiplier that rescales a channel's accumulators to its outputs.
midge_multiplier midge_weighted_multiplier(const midge_weighted_scales *scales, int32_t channel);

// A constant with the multipliers of the first `count` channels: all the int32 mantissas, and then
// all the int8 exponents.
midge_operand midge_multipliers_operand(midge_node *node, int32_t count);

// Whether the accumulators fit 32 bits for every input, as the vector kernels require. The bias is
// included only for MIDGE_SCHEME_Q8. The node must have an output, and its scheme must not be F16
// or MIXED.
bool midge_sums_fit(const midge_node *node);

// Like midge_sums_fit, for a layer whose packing calls midge_replace_saturated_bias.
bool midge_packed_sums_fit(const midge_node *node);

// Like midge_sums_fit, but without the bias, and for inputs within 255 of their zero point.
bool midge_sums_of_bytes_fit(const midge_node *node);

// Constants for packing ---------------------------------------------------------------------------

// Reads a constant bias, or gives zeros if it is omitted. The elements are float if the output is a
// float type, int64_t if the node has `is_wide`, and otherwise int32_t. They may be in temporary
// memory, so read them inside a recipe's `fill`.
midge_status midge_read_bias(midge_node *node, const void **bias);

// For the operators' own files --------------------------------------------------------------------

// Checks the types, the bias and the quantisation, and fills in the node's midge_weighted. Set the
// output's shape first. `channel_axis` is the weights' axis of output channels.
midge_status midge_prepare_weighted(midge_node *node, midge_geometry geometry,
                                    int32_t channel_axis);

// Call this after midge_prepare_weighted if the operator has the option quantized_bias_type.
// Without a bias, that option decides the width of the accumulators.
void midge_read_bias_type(midge_node *node, midge_field field);

// These emit a float or an integer step with the node's operands. The integer one adds the
// multipliers.
midge_status midge_emit_weighted_f32(midge_node *node, const midge_step_kind *kind,
                                     const void *params, size_t params_size);
midge_status midge_emit_weighted_integers(midge_node *node, const midge_step_kind *kind,
                                          const void *params, size_t params_size);

// The geometry of any of these operators in one form.
void midge_find_layer(const midge_node *node, midge_layer *layer);

static inline midge_layer midge_layer_of(const midge_node *node) {
    midge_layer layer;
    midge_find_layer(node, &layer);
    return layer;
}

// Each lowers any operator with weights. The f32 and q8 ones need weights of the input's type.
midge_status midge_lower_layer_f32(midge_node *node);
midge_status midge_lower_layer_q8(midge_node *node);
midge_status midge_lower_layer_real(midge_node *node);
midge_status midge_lower_layer_integer(midge_node *node);
midge_status midge_lower_layer_hybrid(midge_node *node);

#endif
