// Decides whether the accumulators of a node with integer weights fit 32 bits for every input.

#include <stdlib.h>

#include "graph/fold.h"
#include "numeric/saturated_bias.h"
#include "ops/nn/weighted.h"
#include "ops/quantized.h"

// The greatest distance of an element from the zero point.
static int32_t reach(midge_type type, int32_t zero_point) {
    return MIDGE_MAX(zero_point - (int32_t)midge_type_lowest(type),
                     (int32_t)midge_type_highest(type) - zero_point);
}

// The number of terms in each sum. The weights are one or more matrices, with a row or a column for
// each output channel.
static size_t depth_of(const midge_node *node, const midge_tensor *weights) {
    if (node->def->code == TFL_OP_BATCH_MATMUL)
        return (size_t)((const midge_matmul_options *)node->options)->shape.inputs;
    return (size_t)(midge_shape_count(&weights->shape) / midge_weighted_of(node)->channels);
}

static bool has_rows(const midge_node *node) {
    if (node->def->code == TFL_OP_BATCH_MATMUL)
        return ((const midge_matmul_options *)node->options)->transposes_weights;
    return node->def->code != TFL_OP_DEPTHWISE_CONV_2D;
}

// Whether the absolute values of a channel's weights add up to at most `limit`, in each matrix.
// Returns false for weights that are not yet computed or expanded, since they could have any value.
static bool weights_fit(const midge_node *node, const midge_tensor *weights, size_t channel,
                        int32_t limit) {
    const midge_weighted *weighted = midge_weighted_of(node);
    const midge_type type = (midge_type)weighted->types.weights;
    if (!weights->data || !midge_node_is_constant(node, weights) ||
        !midge_type_in(type, MIDGE_SET_Q8))
        return false;
    const midge_q8 format = midge_q8_format(type, weights->zero_point);
    const size_t depth = depth_of(node, weights), channels = (size_t)weighted->channels;
    const size_t stride = has_rows(node) ? 1 : channels;
    for (size_t first = channel * (has_rows(node) ? depth : 1); first < weights->bytes;
         first += depth * channels) {
        int64_t magnitude = 0;
        for (size_t i = 0; i < depth; i++)
            magnitude +=
                abs(midge_q8_load(((const uint8_t *)weights->data)[first + i * stride], format));
        if (magnitude > limit)
            return false;
    }
    return true;
}

// `biases` is NULL if the bias is not added to the 32-bit accumulator.
static bool channels_fit(const midge_node *node, int32_t input_reach, const void *biases,
                         bool is_packed) {
    const midge_weighted *weighted = midge_weighted_of(node);
    const midge_tensor weights = midge_weighted_weights(node);
    const uint64_t most = (uint64_t)depth_of(node, &weights) *
                          (uint32_t)reach((midge_type)weighted->types.weights, weights.zero_point);
    const midge_weighted_scales scales = midge_weighted_scales_of(node);
    for (int32_t channel = 0; channel < weighted->channels; channel++) {
        const int32_t bias =
            biases ? (int32_t)midge_load_integer(MIDGE_INT32, biases, (size_t)channel) : 0;
        int32_t room = bias < 0 ? bias - INT32_MIN : INT32_MAX - bias;
        if (MIDGE_HOSTED && is_packed && room <= 1) {
            midge_multiplier multiplier = midge_weighted_multiplier(&scales, channel);
            room = midge_replace_saturated_bias(&(int32_t){bias}, &multiplier);
        }
        const int32_t limit = room / input_reach;
        // Converters give a dead channel a huge bias and a tiny scale. Its multiplier is 0, so an
        // overflow does no harm.
        const bool fits = most <= (uint32_t)limit ||
                          (biases && midge_weighted_multiplier(&scales, channel).mantissa == 0) ||
                          weights_fit(node, &weights, (size_t)channel, limit);
        if (!fits)
            return false;
    }
    return true;
}

bool midge_sums_of_bytes_fit(const midge_node *node) {
    return channels_fit(node, UINT8_MAX, NULL, false);
}

// Reading fails only if memory runs out. Lowering the node will then fail too, and report it.
static MIDGE_OWN_FRAME bool read_biases(const midge_node *node, const void **biases) {
    midge_tensor bias = midge_weighted_bias(node);
    midge_node reader = *node;
    const bool is_read = midge_node_read(&reader, &bias) == MIDGE_OK;
    *biases = bias.data;
    return is_read;
}

static bool sums_fit(const midge_node *node, bool is_packed) {
    const midge_scheme scheme = (midge_scheme)midge_weighted_of(node)->scheme;
    if (scheme == MIDGE_SCHEME_F32 || scheme == MIDGE_SCHEME_HYBRID)
        return scheme == MIDGE_SCHEME_F32 || midge_sums_of_bytes_fit(node);
    const uint32_t input = node->def->data_input;
    const int32_t input_reach =
        reach(midge_node_input_type(node, input), midge_node_input_zero_point(node, input));
    if (scheme != MIDGE_SCHEME_Q8)
        return channels_fit(node, input_reach, NULL, false);
    if (!midge_node_input_is_constant(node, midge_bias_position(node)))
        return false;
    const midge_scratch_mark mark = midge_mark_scratch(node->graph);
    const void *biases;
    const bool fits =
        !read_biases(node, &biases) || channels_fit(node, input_reach, biases, is_packed);
    midge_release_scratch(node->graph, mark);
    return fits;
}

bool midge_sums_fit(const midge_node *node) {
    return sums_fit(node, false);
}

bool midge_packed_sums_fit(const midge_node *node) {
    return sums_fit(node, true);
}
