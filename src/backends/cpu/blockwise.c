#include "backends/cpu/blockwise.h"

#include <string.h>

#include "backends/cpu/layer.h"
#include "ops/nn/weighted.h"
#include "steps/cpu/blockwise.h"

// Cuts each block of weights into runs that are short enough for their sums not to overflow. `runs`
// is 0, meaning unsupported, unless a block is a multiple of eight weights (one word).
static midge_blockwise_params params_of(const midge_node *node) {
    const midge_fully_connected_options *options = node->options;
    const uint32_t inputs = (uint32_t)options->shape.inputs,
                   block = inputs / options->weighted.blocks;
    uint32_t run = MIDGE_MAX_NIBBLE_RUN;
    while (block % run)
        run /= 2;
    return (midge_blockwise_params){(uint32_t)options->shape.rows, (uint32_t)options->shape.outputs,
                                    run < MIDGE_WORD_NIBBLES ? 0 : inputs / run,
                                    run / MIDGE_WORD_NIBBLES, options->weighted.range};
}

static uint64_t packed_bytes(const midge_node *node, const midge_blockwise_params *params) {
    const midge_kernels *kernels = midge_cpu_kernels(node);
    return midge_divide_up(params->columns, midge_nibble_columns(kernels)) *
           midge_nibble_panel_bytes(params, kernels);
}

bool midge_is_blockwise(const midge_node *node) {
    if (node->def != &midge_fully_connected_def)
        return false;
    const midge_weighted *weighted = midge_weighted_of(node);
    const midge_tensor weights = midge_weighted_weights(node), bias = midge_weighted_bias(node);
    if (weighted->scheme != MIDGE_SCHEME_HYBRID || weighted->blocks < 2 ||
        weighted->types.weights != MIDGE_INT4 || weighted->curve != MIDGE_CURVE_NONE ||
        !midge_node_is_constant(node, &weights) || !midge_node_is_constant(node, &bias))
        return false;
    const midge_blockwise_params params = params_of(node);
    return params.runs > 0 && packed_bytes(node, &params) <= MIDGE_MAX_TENSOR_BYTES;
}

static uint32_t pack_word(const int8_t *weights, uint32_t depth) {
    const uint32_t element_bits = 32 / depth;
    uint32_t word = 0;
    for (uint32_t k = 0; k < MIDGE_WORD_NIBBLES / depth; k++) {
        for (uint32_t element = 0; element < depth; element++)
            word |= ((uint32_t)*weights++ & 15) << ((element + 1) * element_bits - 4 * (k + 1));
    }
    return word;
}

static void pack_column(const midge_node *node, const midge_blockwise_params *params,
                        const int8_t *weights, int32_t channel, uint32_t *column) {
    const midge_kernels *kernels = midge_cpu_kernels(node);
    const midge_weighted_scales scales = midge_weighted_scales_of(node);
    const uint32_t depth = kernels->q8->products.depth,
                   runs_in_block = params->runs / midge_weighted_of(node)->blocks;
    const size_t stride = midge_nibble_columns(kernels);
    uint32_t *next = column + 2 * stride;
    double total = 0;
    for (uint32_t run = 0; run < params->runs; run++) {
        const float scale = midge_weight_scale(&scales, channel, (int32_t)(run / runs_in_block));
        const float of_top_bits = scale / (float)(1 << (32 / depth - 4));
        memcpy(next, &of_top_bits, sizeof of_top_bits);
        int32_t sum = 0;
        for (size_t i = 0; i < (size_t)params->run_words * MIDGE_WORD_NIBBLES; i++)
            sum += weights[i];
        total += (double)scale * sum;
        for (uint32_t word = 0; word < params->run_words; word++, weights += MIDGE_WORD_NIBBLES)
            *(next += stride) = pack_word(weights, depth);
        next += stride;
    }
    memcpy(column + stride, &(float){(float)total}, sizeof(float));
}

typedef struct {
    const midge_node *node;
    const midge_blockwise_params *params;
    const int8_t *weights;
    const float *biases;
    uint32_t *panels;
} nibble_packer;

static void pack_nibble_panel(const void *job, uint32_t task, uint32_t worker) {
    (void)worker;
    const nibble_packer *self = job;
    const midge_blockwise_params *params = self->params;
    const midge_kernels *kernels = midge_cpu_kernels(self->node);
    const size_t full = midge_nibble_columns(kernels), first = task * full,
                 inputs = (size_t)params->runs * params->run_words * MIDGE_WORD_NIBBLES;
    const size_t bytes = (size_t)midge_nibble_panel_bytes(params, kernels);
    uint32_t *panel = memset(self->panels + task * (bytes / MIDGE_WORD_BYTES), 0, bytes);
    for (size_t channel = first; channel < MIDGE_MIN(first + full, params->columns); channel++) {
        uint32_t *column = panel + (channel - first);
        memcpy(column, self->biases + channel, sizeof(float));
        pack_column(self->node, params, self->weights + channel * inputs, (int32_t)channel, column);
    }
}

static midge_status fill(midge_node *node, const midge_recipe *recipe, void *constant) {
    const midge_blockwise_params *params = recipe->argument;
    midge_weights weights;
    const void *biases;
    MIDGE_TRY(midge_read_weights(node, &weights));
    MIDGE_TRY(midge_read_bias(node, &biases));
    const size_t panels =
        midge_divide_up(params->columns, midge_nibble_columns(midge_cpu_kernels(node)));
    midge_parallel_for(midge_fill_threads(node, recipe->bytes), pack_nibble_panel,
                       &(nibble_packer){node, params, weights.data, biases, constant},
                       (uint32_t)panels);
    return MIDGE_OK;
}

midge_status midge_lower_blockwise(midge_node_group *fused) {
    midge_node *node = &fused->nodes[0];
    const midge_blockwise_params params = params_of(node);
    const midge_product_kernels *products = &midge_cpu_kernels(node)->q8->products;
    const midge_tensor input = midge_weighted_input(node);
    const uint64_t layout = products->lanes | (uint32_t)products->depth << 5;
    midge_operand operands[MIDGE_BLOCKWISE_OPERANDS];
    MIDGE_TRY(midge_quantize_input(node, node, &input, &operands[MIDGE_BLOCKWISE_INPUT],
                                   &operands[MIDGE_BLOCKWISE_FORMATS]));
    operands[MIDGE_BLOCKWISE_WEIGHTS] = midge_derive(
        node, &(midge_recipe){fill, &params, layout, (size_t)packed_bytes(node, &params)});
    operands[MIDGE_BLOCKWISE_OUTPUT] = midge_output_operand(node, 0);
    operands[MIDGE_BLOCKWISE_STAGED] = midge_scratch(node, input.bytes / products->depth);
    return midge_emit(node, &midge_step_blockwise, &params, sizeof params, operands);
}
