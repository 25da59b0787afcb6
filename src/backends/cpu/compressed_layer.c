#include "backends/cpu/compressed_layer.h"

#include "backends/cpu/chain.h"
#include "backends/cpu/compressed_packing.h"
#include "backends/cpu/layer.h"
#include "backends/cpu/quantized_input.h"
#include "backends/cpu/stored_weights.h"
#include "backends/cpu/tiling.h"
#include "ops/nn/weighted.h"
#include "steps/cpu/parts.h"

enum {
    // Fewer weights than this stay in the cache even as floats, and are then faster to multiply.
    LEAST_WEIGHT_ONLY_WEIGHTS = 1 << 16,
    MOST_RESULT_BYTES = 256 * 1024, // Of a task, so that its maps find them in the L2 cache.
};

// The kernel sums in floats, which hold every integer up to 2^24.
static bool has_exact_sums(const midge_node *node, const midge_tensor *stored) {
    const int64_t greatest_product = UINT8_MAX * -midge_type_lowest(stored->type);
    return stored->shape.dims[1] * greatest_product <= 1 << 24 &&
           !midge_weighted_of(node)->is_wide && midge_sums_fit(node);
}

static bool has_compressed_type(const midge_node *node, const midge_tensor *stored) {
    const midge_weighted *weighted = midge_weighted_of(node);
    if (weighted->scheme == MIDGE_SCHEME_HYBRID)
        return midge_type_in(stored->type, MIDGE_SET_Q4) && weighted->curve == MIDGE_CURVE_NONE;
    if (weighted->scheme == MIDGE_SCHEME_Q8)
        return midge_type_in(stored->type, MIDGE_SET_Q4) && weighted->types.input == MIDGE_INT8 &&
               has_exact_sums(node, stored);
    if (weighted->scheme != MIDGE_SCHEME_F32 ||
        midge_shape_count(&stored->shape) < LEAST_WEIGHT_ONLY_WEIGHTS)
        return false;
    const midge_quantization quantization = midge_node_quantization(node, stored);
    return stored->type == MIDGE_FLOAT16 ||
           (midge_type_in(stored->type, MIDGE_SET_Q4 | MIDGE_SET_Q8) &&
            (quantization.scales.count == 1 || quantization.axis == 0));
}

static uint64_t scratch_bytes(const midge_node *node, const midge_compressed_params *params) {
    const midge_kernels *kernels = midge_cpu_kernels(node);
    if (params->rows <= MIDGE_FEW_COMPRESSED_ROWS)
        return 0;
    const bool has_floats = params->type == MIDGE_COMPRESSED_WEIGHT_ONLY;
    return midge_compressed_scratch_bytes(&params->layout, has_floats ? &kernels->f32->products
                                                                      : &kernels->q8->products);
}

// Fills in all but the tiles. Returns false if the node's weights cannot stay compressed.
static bool describe(const midge_node *node, midge_compressed_layer *layer) {
    const midge_fully_connected_options *options = node->options;
    const midge_weighted *weighted = &options->weighted;
    const midge_tensor weights = midge_weighted_weights(node), bias = midge_weighted_bias(node);
    if (!weights.bytes || !midge_node_is_constant(node, &weights) ||
        !midge_node_is_constant(node, &bias))
        return false;
    layer->weights = midge_stored_weights(node);
    if (!has_compressed_type(node, &layer->weights))
        return false;

    const bool is_hybrid = weighted->scheme == MIDGE_SCHEME_HYBRID;
    const uint32_t bits = midge_type_bits(layer->weights.type),
                   block = (uint32_t)options->shape.inputs / weighted->blocks;
    const bool has_float16_scales =
        is_hybrid && midge_weighted_scales_of(node).weights_type == MIDGE_FLOAT16;
    midge_compressed_params *params = &layer->params;
    *params = (midge_compressed_params){
        .layout = {weighted->blocks, block / (32 / bits), (uint8_t)bits,
                   has_float16_scales ? 2 : 4},
        .rows = (uint32_t)options->shape.rows,
        .columns = (uint32_t)options->shape.outputs,
        .epilogue.range = weighted->range,
        .type = is_hybrid ? MIDGE_COMPRESSED_HYBRID : MIDGE_COMPRESSED_WEIGHT_ONLY,
    };
    if (weighted->scheme == MIDGE_SCHEME_Q8) {
        params->type = MIDGE_COMPRESSED_INTEGER;
        params->layout.rescaler_bytes =
            (uint8_t)((midge_cpu_kernels(node)->q8->products.header_words - 1) * MIDGE_WORD_BYTES);
    }
    // Ordinary panels waste less on a layer of few columns, but they cannot hold blocks.
    const size_t padded =
        midge_round_up(params->columns, midge_compressed_panel_columns(midge_cpu_kernels(node)));
    return block % (32 / bits) == 0 &&
           (weighted->blocks > 1 || padded - params->columns <= params->columns / 2) &&
           midge_compressed_bytes(node, params) <= MIDGE_MAX_TENSOR_BYTES &&
           midge_scratch_fits((double)scratch_bytes(node, params), 1);
}

bool midge_is_compressed_layer(const midge_node *node) {
    midge_compressed_layer layer;
    return node->def == &midge_fully_connected_def && describe(node, &layer);
}

// Threads divide the columns, so that each reads only some of the weights. They divide the rows
// only if there are too few panels to share evenly.
static void choose_tiles(const midge_node *node, midge_compressed_params *params) {
    const midge_kernels *kernels = midge_cpu_kernels(node);
    const midge_product_kernels *products = &kernels->f32->products;
    const uint64_t steps = midge_compressed_depth(&params->layout) /
                           (params->type == MIDGE_COMPRESSED_WEIGHT_ONLY ? 1 : 4),
                   vectors = (uint64_t)params->rows * (params->columns / products->lanes);
    const uint64_t work =
        MIDGE_MAX(vectors * steps, midge_work_for_bytes(midge_compressed_bytes(node, params)));
    uint32_t threads = node->graph->settings->threads;
    params->worker_bytes =
        (uint32_t)midge_round_up((size_t)scratch_bytes(node, params), MIDGE_HEAP_ALIGNMENT);
    params->is_parallel = threads > 1 && work >= MIDGE_MIN_PARALLEL_WORK &&
                          midge_scratch_fits(params->worker_bytes, threads);
    threads = params->is_parallel ? threads : 1;

    const size_t panels = midge_divide_up(params->columns, midge_compressed_panel_columns(kernels));
    const bool shares_rows = panels % threads && panels < 8 * (size_t)threads &&
                             params->rows >= 4 * (size_t)products->tile_rows * threads;
    const size_t tiles = midge_round_up(midge_divide_up(params->rows, MIDGE_MAX_COMPRESSED_ROWS),
                                        shares_rows ? threads : 1);
    const size_t tile_rows =
        midge_round_up(midge_divide_up(params->rows, tiles), products->tile_rows);
    params->tile_rows = (uint32_t)MIDGE_MIN(tile_rows, params->rows);
    const size_t parts = midge_divide_up(
        (size_t)params->tile_rows * params->columns * sizeof(float), MOST_RESULT_BYTES);
    params->column_parts =
        (uint32_t)MIDGE_MIN(midge_round_up(parts, shares_rows ? 1 : threads), panels);
    if (params->type == MIDGE_COMPRESSED_INTEGER && !kernels->q8->has_signed_low_bit_inputs) {
        params->flipped_bytes = (uint32_t)midge_round_up(
            params->tile_rows * midge_compressed_depth(&params->layout), MIDGE_HEAP_ALIGNMENT);
        params->worker_bytes += params->flipped_bytes;
    }
}

midge_status midge_lower_compressed_layer(midge_node_group *fused) {
    midge_node *node = &fused->nodes[0], *last = midge_last_node(fused);
    midge_compressed_layer layer;
    if (!describe(node, &layer))
        return midge_unsupported(node, "has weights that cannot stay compressed");
    midge_compressed_params *params = &layer.params;
    choose_tiles(node, params);

    const midge_tensor input = midge_weighted_input(node);
    midge_operand operands[MIDGE_COMPRESSED_OPERANDS] = {{0}};
    operands[MIDGE_COMPRESSED_INPUT] = midge_operand_of(last, &input);
    if (params->type == MIDGE_COMPRESSED_INTEGER) {
        params->epilogue.format = midge_weighted_q8_of(node).output;
        params->epilogue.rescaling = (int32_t)midge_rescaling_of(node);
    }
    if (params->type == MIDGE_COMPRESSED_HYBRID)
        MIDGE_TRY(midge_quantize_input(
            fused, &input, midge_cpu_kernels(node)->q8->has_signed_low_bit_inputs,
            &operands[MIDGE_COMPRESSED_INPUT], &operands[MIDGE_COMPRESSED_FORMATS]));
    operands[MIDGE_COMPRESSED_WEIGHTS] = midge_pack_compressed(node, &layer);
    if (params->worker_bytes)
        operands[MIDGE_COMPRESSED_SCRATCH] =
            midge_worker_scratch(last, params->worker_bytes, params->is_parallel);
    return midge_emit_head(fused, 0,
                           &(midge_head){&midge_step_compressed, &params->chain, sizeof *params,
                                         &params->epilogue.range, operands, MIDGE_COMPRESSED_OUTPUT,
                                         params->is_parallel});
}
