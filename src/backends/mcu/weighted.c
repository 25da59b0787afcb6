#include "backends/mcu/weighted.h"

#include <string.h>

// These keep the sizes of the scratch, the bias and the multipliers inside 32 bits.
enum { MOST_DEPTH = 1 << 24, MOST_CHANNELS = 1 << 24 };

static size_t depth_of_weights(const midge_node *node) {
    const midge_tensor weights = midge_weighted_weights(node);
    return (size_t)(midge_shape_count(&weights.shape) / midge_weighted_of(node)->channels);
}

bool midge_mcu_claims_numbers(midge_node *node) {
    const midge_weighted *weighted = midge_weighted_of(node);
    if (!midge_weighted_input(node).bytes || !midge_node_output(node, 0).bytes ||
        weighted->channels > MOST_CHANNELS || depth_of_weights(node) > MOST_DEPTH ||
        weighted->is_shuffled)
        return false;
    if (weighted->scheme == MIDGE_SCHEME_F32)
        return true;
    if (midge_weighted_weights(node).zero_point)
        return false;
    return weighted->scheme == MIDGE_SCHEME_Q16
               ? weighted->types.bias != MIDGE_INT16
               : weighted->scheme == MIDGE_SCHEME_Q8 && midge_sums_fit(node);
}

midge_mcu_numbers midge_mcu_weighted_numbers(const midge_node *node) {
    if (midge_weighted_of(node)->scheme != MIDGE_SCHEME_Q8)
        return (midge_mcu_numbers){0, 0, INT8_MIN, INT8_MAX};
    const midge_weighted_q8 numbers = midge_weighted_q8_of(node);
    return midge_mcu_numbers_of(numbers.input, numbers.output);
}

midge_mcu_format midge_mcu_format_of(const midge_node *node) {
    const midge_weighted *weighted = midge_weighted_of(node);
    midge_mcu_format format = {{0}};
    if (weighted->scheme == MIDGE_SCHEME_F32) {
        format.f32 = weighted->range;
    } else if (weighted->scheme == MIDGE_SCHEME_Q16) {
        const midge_q16 output = midge_weighted_integer_of(node).output;
        format.q16.min = output.min;
        format.q16.max = output.max;
        format.q16.is_wide = weighted->is_wide;
    }
    return format;
}

// Biases ------------------------------------------------------------------------------------------

static midge_status fill_with_zeros(midge_node *node, const midge_recipe *recipe, void *constant) {
    (void)node;
    memset(constant, 0, recipe->bytes);
    return MIDGE_OK;
}

midge_operand midge_mcu_bias_operand(midge_node *node) {
    const midge_weighted *weighted = midge_weighted_of(node);
    if (weighted->types.bias != MIDGE_TYPE_NONE)
        return midge_input_operand(node, node->def->data_input ? 3 : 2);
    const size_t size = weighted->is_wide ? sizeof(int64_t) : sizeof(int32_t);
    return midge_derive(
        node, &(midge_recipe){fill_with_zeros, .bytes = (size_t)weighted->channels * size});
}

// A bias that several nodes share is folded for just one, or the copies would take more flash.
bool midge_mcu_folds_zero_point(const midge_node *node) {
    const midge_weighted *weighted = midge_weighted_of(node);
    if (!MIDGE_HOSTED || !node->graph->settings->recorder || weighted->scheme != MIDGE_SCHEME_Q8)
        return false;
    const midge_tensor weights = midge_weighted_weights(node), bias = midge_weighted_bias(node);
    return midge_weighted_input(node).zero_point && midge_node_is_constant(node, &weights) &&
           weights.data && weights.type == MIDGE_INT8 && bias.type != MIDGE_TYPE_NONE &&
           node->graph->tensors[bias.index].last_reader == node->index;
}

// The result may wrap around. So do the kernels' sums, whose final values fit.
static midge_status fill_folded_bias(midge_node *node, const midge_recipe *recipe, void *constant) {
    const void *bias;
    MIDGE_TRY(midge_read_bias(node, &bias));
    uint32_t *folded = memcpy(constant, bias, recipe->bytes);
    const midge_tensor weights = midge_weighted_weights(node);
    const int32_t zero_point = midge_weighted_input(node).zero_point;
    const size_t channels = recipe->bytes / sizeof *folded, depth = depth_of_weights(node);
    const bool has_rows = node->def->code != TFL_OP_DEPTHWISE_CONV_2D;
    for (size_t i = 0; i < weights.bytes; i++)
        folded[has_rows ? i / depth : i % channels] -=
            (uint32_t)(zero_point * ((const int8_t *)weights.data)[i]);
    return MIDGE_OK;
}

midge_operand midge_mcu_folded_bias(midge_node *node) {
    const size_t bytes = (size_t)midge_weighted_of(node)->channels * sizeof(int32_t);
    return midge_derive(node, &(midge_recipe){fill_folded_bias, .bytes = bytes});
}
