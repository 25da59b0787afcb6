// The formats, scales and constants of a prepared node with weights.

#include <string.h>

#include "numeric/real.h"
#include "ops/nn/weighted.h"
#include "ops/quantized.h"

// Subtracting this from uint8 data and its zero point gives int8 with the same real values.
enum { UINT8_OFFSET = 128 };

midge_weighted_q8 midge_weighted_q8_of(const midge_node *node) {
    const midge_weighted *weighted = midge_weighted_of(node);
    const midge_tensor input = midge_weighted_input(node);
    const midge_tensor output = midge_node_output(node, 0);
    return (midge_weighted_q8){
        .input = midge_q8_of(&input),
        .weights = midge_q8_format(input.type, midge_weighted_weights(node).zero_point),
        .output = midge_q8_within(&output, weighted->range),
        .multiplier_count = weighted->is_per_channel ? weighted->channels : 1,
    };
}

static midge_q16 output_format(const midge_tensor *output, midge_range range) {
    if (output->type == MIDGE_INT16)
        return midge_q16_within(output, range);
    const midge_q8 narrow = midge_q8_within(output, range);
    return (midge_q16){(int16_t)output->zero_point, (int16_t)(narrow.min - narrow.flip),
                       (int16_t)(narrow.max - narrow.flip)};
}

midge_weighted_integer midge_weighted_integer_of(const midge_node *node) {
    const midge_weighted *weighted = midge_weighted_of(node);
    const midge_tensor output = midge_node_output(node, 0);
    // An int32 output is the sum of the stored values' products.
    if (output.type == MIDGE_INT32)
        return (midge_weighted_integer){.types = weighted->types};
    return (midge_weighted_integer){
        .types = weighted->types,
        .input_zero_point = (int16_t)midge_weighted_input(node).zero_point,
        .weights_zero_point = (int16_t)(midge_weighted_weights(node).zero_point -
                                        (weighted->is_shuffled ? UINT8_OFFSET : 0)),
        .output = output_format(&output, weighted->range),
        .is_per_channel = weighted->is_per_channel,
        .is_wide = weighted->is_wide,
    };
}

// Scales ------------------------------------------------------------------------------------------

midge_weighted_scales midge_weighted_scales_of(const midge_node *node) {
    const midge_tensor weights = midge_weighted_weights(node);
    midge_blockwise blockwise;
    const bool is_blockwise = midge_file_blockwise(&node->graph->file, weights.index, &blockwise);
    return (midge_weighted_scales){
        .weighted = midge_weighted_of(node),
        .input = midge_weighted_input(node).scale,
        .output = midge_node_output(node, 0).scale,
        .weights = is_blockwise
                       ? blockwise.scales.data
                       : (const void *)midge_node_quantization(node, &weights).scales.items,
        .weights_type = is_blockwise ? blockwise.scales.type : MIDGE_FLOAT32,
    };
}

float midge_weight_scale(const midge_weighted_scales *scales, int32_t channel, int32_t block) {
    const midge_weighted *weighted = scales->weighted;
    const int32_t index = weighted->is_per_channel ? channel * weighted->blocks + block : 0;
    return midge_load_float(scales->weights_type, scales->weights, (size_t)index);
}

midge_multiplier midge_weighted_multiplier(const midge_weighted_scales *scales, int32_t channel) {
    const float weights = midge_weight_scale(scales, channel, 0);
    const double product = scales->weighted->product_is_float
                               ? (double)(scales->input * weights)
                               : (double)scales->input * (double)weights;
    return midge_multiplier_from_real(product / (double)scales->output);
}

// Constants ---------------------------------------------------------------------------------------

static void *allocate_elements(midge_node *node, midge_type type, size_t count) {
    return midge_allocate(node->graph->memory, MIDGE_TEMPORARY, count, midge_type_size(type));
}

static void subtract_offset(const uint8_t *restrict from, size_t count, int8_t *restrict to) {
    for (size_t i = 0; i < count; i++)
        to[i] = (int8_t)(from[i] - UINT8_OFFSET);
}

// Gives `count` elements of a constant, or zeros for an omitted one, as an aligned array of `type`.
static midge_status read_as(midge_node *node, midge_tensor tensor, midge_type type, size_t count,
                            const void **elements) {
    MIDGE_TRY(midge_node_read(node, &tensor));
    *elements = tensor.data;
    if (tensor.type == type && midge_is_aligned_for(type, tensor.data))
        return MIDGE_OK;

    void *copy = allocate_elements(node, type, count);
    if (!copy)
        return MIDGE_ERROR_MEMORY;
    *elements = copy;
    if (tensor.type == MIDGE_UINT8 && type == MIDGE_INT8) {
        subtract_offset(tensor.data, count, copy);
        return MIDGE_OK;
    }
    for (size_t i = 0; i < count; i++) {
        if (!tensor.data)
            midge_store_integer(type, copy, i, 0);
        else if (type == MIDGE_FLOAT32)
            ((float *)copy)[i] = (float)midge_load_real(tensor.type, tensor.data, i);
        else
            midge_store_integer(type, copy, i, midge_load_integer(tensor.type, tensor.data, i));
    }
    return MIDGE_OK;
}

midge_status midge_read_weights(midge_node *node, midge_weights *weights) {
    const midge_weighted *weighted = midge_weighted_of(node);
    midge_tensor stored = midge_weighted_weights(node);
    stored.type = (midge_type)weighted->types.weights;
    const bool is_real = midge_type_in(stored.type, MIDGE_SET_FLOATS);
    const midge_type type = is_real ? MIDGE_FLOAT32 : MIDGE_INT8;
    weights->zero_point = 0;
    if (!midge_type_in(weighted->types.output, MIDGE_SET_FLOATS))
        weights->zero_point = midge_weighted_integer_of(node).weights_zero_point -
                              (stored.type == MIDGE_UINT8 ? UINT8_OFFSET : 0);
    return read_as(node, stored, type, (size_t)midge_shape_count(&stored.shape), &weights->data);
}

midge_status midge_read_bias(midge_node *node, const void **bias) {
    const midge_weighted *weighted = midge_weighted_of(node);
    const midge_type integer = weighted->is_wide ? MIDGE_INT64 : MIDGE_INT32;
    const bool is_real = midge_type_in(weighted->types.output, MIDGE_SET_FLOATS);
    return read_as(node, midge_weighted_bias(node), is_real ? MIDGE_FLOAT32 : integer,
                   (size_t)weighted->channels, bias);
}
