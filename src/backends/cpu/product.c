#include "backends/cpu/product.h"

#include <string.h>

#include "backends/cpu/layer.h"
#include "backends/cpu/q16_rescalers.h"
#include "ops/nn/weighted.h"

static bool read_shape(const midge_node *node, midge_product *product) {
    midge_fully_connected shape;
    product->batches = MIDGE_LOOP_ONCE;
    if (node->def == &midge_batch_matmul_def) {
        const midge_matmul_options *options = node->options;
        shape = options->shape;
        product->is_right_transposed = options->transposes_weights;
        for (int32_t i = 0; i < options->batches.rank; i++)
            product->batches.axes[product->batches.rank++] = options->batches.axes[i];
    } else if (node->def == &midge_fully_connected_def) {
        shape = ((const midge_fully_connected_options *)node->options)->shape;
        product->is_right_transposed = true;
    } else {
        return false;
    }
    product->rows = (uint32_t)shape.rows;
    product->depth = (uint32_t)shape.inputs;
    product->most_packed = product->columns = (uint32_t)shape.outputs;
    return shape.inputs > 0 && !midge_weighted_of(node)->is_shuffled;
}

// The format of int8 values that stand for themselves.
static const midge_q8 plain_int8 = {0x80, 0x80, 0, UINT8_MAX};

static bool read_q16_numbers(const midge_node *node, midge_product *product) {
    const midge_weighted_integer integer = midge_weighted_integer_of(node);
    const midge_tensor bias = midge_weighted_bias(node);
    product->type = MIDGE_PRODUCT_Q16;
    product->epilogue.rescaling = MIDGE_RESCALE_NONE;
    product->q16_output = integer.output;
    product->right.zero_point = (uint8_t)(integer.weights_zero_point - INT8_MIN);
    product->is_per_channel |= bias.type != MIDGE_TYPE_NONE;
    return integer.is_wide && integer.types.output == MIDGE_INT16 &&
           midge_node_is_constant(node, &bias) &&
           (integer.types.weights == MIDGE_INT8 ||
            (integer.types.weights == MIDGE_INT16 && !integer.weights_zero_point));
}

static bool read_numbers(const midge_node *node, midge_product *product) {
    const midge_weighted *weighted = midge_weighted_of(node);
    const midge_weighted_types types = weighted->types;
    product->left_bytes = (uint8_t)midge_type_size(types.input);
    product->right_bytes = (uint8_t)midge_type_size(types.weights);
    product->output_bytes = (uint8_t)midge_type_size(types.output);
    product->left = product->right = plain_int8;
    product->is_per_channel = weighted->is_per_channel;
    product->epilogue.range = weighted->range;
    if (types.input == MIDGE_INT16)
        return read_q16_numbers(node, product);
    if (weighted->scheme == MIDGE_SCHEME_F32)
        return types.weights == MIDGE_FLOAT32;
    if (weighted->scheme == MIDGE_SCHEME_HYBRID) {
        product->type = MIDGE_PRODUCT_HYBRID;
        product->epilogue.rescaling = MIDGE_RESCALE_HYBRID;
        return types.weights == MIDGE_INT8 && weighted->blocks == 1 &&
               weighted->curve == MIDGE_CURVE_NONE && midge_sums_fit(node);
    }
    product->type = MIDGE_PRODUCT_Q8;
    if (types.input == MIDGE_INT8 && types.output == MIDGE_INT32) {
        product->epilogue.rescaling = MIDGE_RESCALE_NONE;
        return types.bias == MIDGE_TYPE_NONE && product->depth <= INT32_MAX / (INT8_MIN * INT8_MIN);
    }
    if (weighted->scheme != MIDGE_SCHEME_Q8 || types.weights != types.input)
        return false;
    const midge_weighted_q8 formats = midge_weighted_q8_of(node);
    product->left = formats.input;
    product->right = formats.weights;
    product->epilogue.format = formats.output;
    product->epilogue.rescaling = (int32_t)midge_rescaling_of(node);
    return midge_sums_fit(node);
}

bool midge_read_product(const midge_node *node, midge_product *product) {
    *product = (midge_product){.type = MIDGE_PRODUCT_F32};
    return read_shape(node, product) && read_numbers(node, product);
}

uint32_t midge_matrix_count(const midge_product *product) {
    uint32_t count = 1;
    for (int32_t i = 0; i < product->batches.rank; i++)
        count *= (uint32_t)product->batches.axes[i].extent;
    return count;
}

uint64_t midge_product_work(const midge_product *product, const midge_kernels *kernels) {
    // Packing a column costs about as much as multiplying it by this many rows.
    enum { PACKING_ROWS = 4 };
    return (uint64_t)midge_matrix_count(product) * (product->rows + PACKING_ROWS) *
           midge_divide_up(product->columns, kernels->f32->products.lanes) * product->depth;
}

// Operands ----------------------------------------------------------------------------------------

static size_t vector_rescaler_bytes(const midge_product_kernels *products) {
    return (size_t)products->lanes * (products->header_words - 1u) * MIDGE_WORD_BYTES;
}

static midge_status fill_rescalers(midge_node *node, const midge_recipe *recipe, void *constant) {
    const midge_q8_kernels *kernels = midge_cpu_kernels(node)->q8;
    const midge_weighted_scales scales = midge_weighted_scales_of(node);
    const bool is_hybrid = scales.weighted->scheme == MIDGE_SCHEME_HYBRID;
    const size_t lanes = kernels->products.lanes, bytes = vector_rescaler_bytes(&kernels->products);
    uint8_t *rescaler = memset(constant, 0, recipe->bytes);
    for (size_t first = 0; first < recipe->bytes / bytes * lanes;
         first += lanes, rescaler += bytes) {
        midge_multiplier multipliers[MIDGE_MAX_LANES];
        float *hybrid_scales = (float *)(void *)rescaler + MIDGE_HYBRID_SCALES * lanes;
        for (size_t lane = 0; lane < lanes; lane++) {
            const int32_t channel = (int32_t)((first + lane) % (size_t)scales.weighted->channels);
            if (is_hybrid)
                hybrid_scales[lane] = midge_weight_scale(&scales, channel, 0);
            else
                multipliers[lane] = midge_weighted_multiplier(&scales, channel);
        }
        if (!is_hybrid)
            kernels->pack_rescaler(multipliers, rescaler);
    }
    return MIDGE_OK;
}

static midge_operand rescalers_operand(midge_node *node, const midge_product *product) {
    const midge_kernels *kernels = midge_cpu_kernels(node);
    const size_t columns = product->is_per_channel ? product->columns : MIDGE_PRODUCT_COLUMNS;
    if (product->type == MIDGE_PRODUCT_Q16)
        return midge_q16_rescalers(node, columns, product->depth);
    if (product->type == MIDGE_PRODUCT_F32 || product->epilogue.rescaling == MIDGE_RESCALE_NONE)
        return (midge_operand){MIDGE_REGION_NONE, 0};
    const midge_product_kernels *products = &kernels->q8->products;
    const uint64_t bytes =
        (uint64_t)midge_divide_up(columns, products->lanes) * vector_rescaler_bytes(products);
    return midge_derive(node,
                        &(midge_recipe){fill_rescalers, .variant = midge_kernels_number(kernels),
                                        .bytes = midge_saturate_size(bytes)});
}

void midge_product_operands(midge_node *node, midge_node *last, const midge_product *product,
                            midge_operand *operands) {
    const midge_tensor right = midge_weighted_weights(node), bias = midge_weighted_bias(node);
    operands[MIDGE_PRODUCT_RIGHT] = midge_operand_of(last, &right);
    operands[MIDGE_PRODUCT_BIAS] = product->type == MIDGE_PRODUCT_Q16
                                       ? (midge_operand){MIDGE_REGION_NONE, 0}
                                       : midge_operand_of(last, &bias);
    operands[MIDGE_PRODUCT_RESCALERS] = rescalers_operand(node, product);
}
