// The formats, scales and constants of a prepared node with weights.

#include <string.h>

#include "numeric/real.h"
#include "ops/nn/weighted.h"
#include "ops/quantized.h"

// Subtracting this from uint8 data and its zero point gives int8 with the same real values.
enum { UINT8_OFFSET = 128 };

midge_weighted_q8 midge_weighted_q8_of(const midge_node *node) {
    const midge_weighted *weighted = midge_weighted_of(node);
    const midge_type type = midge_node_input_type(node, node->def->data_input);
    const midge_tensor output = midge_node_output(node, 0);
    return (midge_weighted_q8){
        .input = midge_q8_format(type, midge_node_input_zero_point(node, node->def->data_input)),
        .weights = midge_q8_format(type, midge_node_input_zero_point(node, 1)),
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
        .input_zero_point = (int16_t)midge_node_input_zero_point(node, node->def->data_input),
        .weights_zero_point = (int16_t)(midge_node_input_zero_point(node, 1) -
                                        (weighted->is_shuffled ? UINT8_OFFSET : 0)),
        .output = output_format(&output, weighted->range),
        .is_per_channel = weighted->is_per_channel,
        .is_wide = weighted->is_wide,
    };
}

// Scales ------------------------------------------------------------------------------------------

static MIDGE_OWN_FRAME void find_weight_scales(const midge_node *node,
                                               midge_weighted_scales *scales) {
    const midge_subgraph *file = &node->graph->file;
    const int32_t weights = midge_node_input_index(node, 1);
    const midge_quantization quantization = midge_file_quantization(file, weights);
    midge_blockwise blockwise;
    const bool is_blockwise =
        quantization.has_details && midge_file_blockwise(file, weights, &blockwise);
    scales->weights =
        is_blockwise ? blockwise.scales.data : (const void *)quantization.scales.items;
    scales->weights_type = is_blockwise ? blockwise.scales.type : MIDGE_FLOAT32;
}

midge_weighted_scales midge_weighted_scales_of(const midge_node *node) {
    midge_weighted_scales scales = {midge_weighted_of(node),
                                    midge_node_input_scale(node, node->def->data_input),
                                    midge_node_output_scale(node, 0)};
    find_weight_scales(node, &scales);
    return scales;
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

midge_status midge_read_bias(midge_node *node, const void **bias) {
    const midge_weighted *weighted = midge_weighted_of(node);
    const midge_type integer = weighted->is_wide ? MIDGE_INT64 : MIDGE_INT32;
    const bool is_real = midge_type_in(weighted->types.output, MIDGE_SET_FLOATS);
    const midge_type type = is_real ? MIDGE_FLOAT32 : integer;
    midge_tensor tensor = midge_weighted_bias(node);
    MIDGE_TRY(midge_node_read(node, &tensor));
    *bias = tensor.data;
    if (tensor.type == type && midge_is_aligned_for(type, tensor.data))
        return MIDGE_OK;

    const size_t count = (size_t)weighted->channels;
    void *copy = midge_allocate(node->graph->memory, MIDGE_TEMPORARY, count, midge_type_size(type));
    if (!copy)
        return MIDGE_ERROR_MEMORY;
    *bias = memset(copy, 0, count * midge_type_size(type));
    for (size_t i = 0; tensor.data && i < count; i++) {
        if (is_real)
            ((float *)copy)[i] = (float)midge_load_real(tensor.type, tensor.data, i);
        else
            midge_store_integer(type, copy, i, midge_load_integer(tensor.type, tensor.data, i));
    }
    return MIDGE_OK;
}
