// Whether the sums of a node with integer weights stay within 32 bits, whatever its input.

#include <stdlib.h>

#include "graph/fold.h"
#include "ops/nn/weighted.h"
#include "ops/quantized.h"

// The greatest distance of an element from the zero point.
static int32_t reach(midge_type type, int32_t zero_point) {
    return MIDGE_MAX(zero_point - (int32_t)midge_type_lowest(type),
                     (int32_t)midge_type_highest(type) - zero_point);
}

// A bias that only a run gives counts as the largest that it could be.
static int64_t largest_bias(const midge_node *node) {
    midge_tensor bias = midge_weighted_bias(node);
    if (!midge_node_is_constant(node, &bias))
        return INT32_MAX;
    // Reading fails only if memory runs out, as it will again when the node is lowered.
    midge_node reader = *node;
    const midge_scratch_mark mark = midge_mark_scratch(node->graph);
    const size_t count =
        midge_node_read(&reader, &bias) == MIDGE_OK ? bias.bytes / sizeof(int32_t) : 0;
    int64_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t value = midge_load_integer(MIDGE_INT32, bias.data, i);
        largest = MIDGE_MAX(largest, MIDGE_MAX(value, -value));
    }
    midge_release_scratch(node->graph, mark);
    return largest;
}

// The weights are matrices, in which each channel has a row or a column.
typedef struct {
    size_t depth;
    bool has_rows;
} matrices;

static matrices matrices_of(const midge_node *node, const midge_tensor *weights) {
    if (node->def->code == TFL_OP_BATCH_MATMUL) {
        const midge_matmul_options *options = node->options;
        return (matrices){(size_t)options->shape.inputs, options->transposes_weights};
    }
    return (matrices){
        (size_t)(midge_shape_count(&weights->shape) / midge_weighted_of(node)->channels),
        node->def->code != TFL_OP_DEPTHWISE_CONV_2D};
}

// Whether the magnitudes of each channel's 8-bit weights add up to no more than `limit`.
static bool weights_fit(const midge_node *node, const midge_tensor *weights, int64_t limit) {
    const midge_weighted *weighted = midge_weighted_of(node);
    const midge_q8 format =
        midge_q8_format((midge_type)weighted->types.weights, weights->zero_point);
    const matrices layout = matrices_of(node, weights);
    const size_t channels = (size_t)weighted->channels, stride = layout.has_rows ? 1 : channels;
    for (size_t line = 0; line < weights->bytes / layout.depth; line++) {
        const uint8_t *first =
            (const uint8_t *)weights->data +
            (layout.has_rows ? line * layout.depth
                             : line / channels * channels * layout.depth + line % channels);
        int64_t magnitude = 0;
        for (size_t i = 0; i < layout.depth; i++)
            magnitude += abs(midge_q8_load(first[i * stride], format));
        if (magnitude > limit)
            return false;
    }
    return true;
}

bool midge_sums_fit(const midge_node *node) {
    const midge_weighted *weighted = midge_weighted_of(node);
    if (weighted->scheme == MIDGE_SCHEME_F32)
        return true;
    const midge_tensor input = midge_weighted_input(node), weights = midge_weighted_weights(node);
    const midge_type type = (midge_type)weighted->types.weights;
    const int64_t room = INT32_MAX - (weighted->scheme == MIDGE_SCHEME_Q8 ? largest_bias(node) : 0);
    const int32_t input_reach =
        weighted->scheme == MIDGE_SCHEME_HYBRID ? UINT8_MAX : reach(input.type, input.zero_point);
    const int32_t limit = (int32_t)MIDGE_MAX(room, 0) / input_reach;
    if (matrices_of(node, &weights).depth <= (size_t)(limit / reach(type, weights.zero_point)))
        return true;
    // Weights that are yet to be computed or expanded count as the largest that they could be.
    return weights.data && midge_node_is_constant(node, &weights) &&
           midge_type_in(type, MIDGE_SET_Q8) && weights_fit(node, &weights, limit);
}
