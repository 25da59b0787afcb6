#include "backends/cpu/quantized_attention.h"

#include "backends/cpu/chain.h"
#include "backends/cpu/input_rows.h"
#include "backends/cpu/maps.h"
#include "backends/cpu/product.h"
#include "backends/cpu/quantized_softmax.h"
#include "backends/cpu/tiling.h"
#include "base/shape.h"
#include "ops/nn/weighted.h"
#include "steps/cpu/quantized_attention.h"

uint32_t midge_softmax_position(const midge_node_group *fused) {
    for (uint32_t i = 1; i < fused->count; i++) {
        if (fused->nodes[i].def->code == TFL_OP_SOFTMAX)
            return i;
    }
    return 0;
}

bool midge_is_whole_attention(midge_node_group *fused) {
    return midge_softmax_position(fused) && midge_last_node(fused)->def == &midge_batch_matmul_def;
}

// Fills in the products and the layout of the scratch memory. Returns false if they do not suit.
static bool arrange(const midge_node *first, const midge_node *second,
                    midge_quantized_attention_params *params) {
    const midge_kernels *kernels = midge_cpu_kernels(first);
    midge_product *keys = &params->keys, *values = &params->values;
    if (!midge_read_product(first, keys) || !midge_read_product(second, values))
        return false;
    params->matrices = midge_matrix_count(keys);
    const uint64_t values_offset = midge_product_scratch_bytes(keys, kernels);
    const uint64_t tile_offset = values_offset + midge_product_scratch_bytes(values, kernels);
    const uint64_t bytes = tile_offset + (uint64_t)MIDGE_MIN(keys->rows, MIDGE_PRODUCT_ROWS) *
                                             keys->columns * keys->output_bytes;
    params->values_offset = (uint32_t)values_offset;
    params->tile_offset = (uint32_t)tile_offset;
    params->worker_bytes = (uint32_t)midge_round_up((size_t)bytes, MIDGE_HEAP_ALIGNMENT);
    return values->rows == keys->rows && values->depth == keys->columns &&
           midge_matrix_count(values) == params->matrices && midge_scratch_fits((double)bytes, 1);
}

// The scores exist only in a tile, so nothing after `reader` may need any form of them.
static bool is_last_to_read_group(const midge_node *reader, const midge_node_group *fused) {
    for (uint32_t i = 0; i < fused->count; i++) {
        const int32_t output = midge_node_output(&fused->nodes[i], 0).index;
        if (reader->graph->tensors[output].last_reader > reader->index)
            return false;
    }
    return true;
}

bool midge_continues_attention(const midge_node *node, midge_node_group *fused) {
    const midge_node *first = &fused->nodes[0];
    const midge_tensor input = midge_node_input(node, 0), scores = midge_node_output(first, 0);
    if (first->def != &midge_batch_matmul_def || midge_is_whole_attention(fused) ||
        input.index != midge_node_output(midge_last_node(fused), 0).index ||
        !is_last_to_read_group(node, fused))
        return false;
    if (!midge_softmax_position(fused))
        return midge_is_quantized_softmax(node) && input.type == scores.type &&
               midge_shape_from_end(&input.shape, 0) == midge_shape_from_end(&scores.shape, 0);
    if (node->def != &midge_batch_matmul_def)
        return midge_is_reshape(node);
    const midge_tensor values = midge_weighted_weights(node);
    midge_quantized_attention_params params;
    return !((const midge_matmul_options *)node->options)->transposes_input &&
           !midge_group_writes(fused, values.index) && arrange(first, node, &params);
}

static void share_work(midge_quantized_attention_params *params, const midge_node *node) {
    enum { LEAST_ROWS = 16 };
    const midge_kernels *kernels = midge_cpu_kernels(node);
    const uint32_t threads = node->graph->settings->threads;
    const uint64_t work =
        midge_product_work(&params->keys, kernels) + midge_product_work(&params->values, kernels);
    params->is_parallel = threads > 1 && work >= MIDGE_MIN_PARALLEL_WORK &&
                          midge_scratch_fits(params->worker_bytes, threads);
    params->row_parts =
        MIDGE_MIN(midge_threads_for_each(params->matrices, params->is_parallel ? threads : 1),
                  (uint32_t)midge_divide_up(params->keys.rows, LEAST_ROWS));
}

midge_status midge_lower_quantized_attention(midge_node_group *fused) {
    const uint32_t softmax = midge_softmax_position(fused);
    midge_node *first = &fused->nodes[0], *last = midge_last_node(fused);
    midge_quantized_attention_params params = {.matrices = 0};
    arrange(first, last, &params);
    share_work(&params, first);

    const midge_tensor queries = midge_weighted_input(first);
    midge_operand operands[MIDGE_QUANTIZED_OPERANDS] = {{0}};
    operands[MIDGE_QUANTIZED_QUERIES] = midge_operand_of(last, &queries);
    MIDGE_TRY(midge_transpose_to_rows(first, last, &operands[MIDGE_QUANTIZED_QUERIES]));
    operands[MIDGE_QUANTIZED_OUTPUT] = midge_output_operand(last, 0);
    operands[MIDGE_QUANTIZED_SCRATCH] =
        midge_worker_scratch(last, params.worker_bytes, params.is_parallel);
    operands[MIDGE_QUANTIZED_TABLES] =
        midge_read_quantized_softmax(&fused->nodes[softmax], &params.softmax);
    midge_product_operands(first, last, &params.keys, &operands[MIDGE_QUANTIZED_KEYS]);
    midge_product_operands(last, last, &params.values, &operands[MIDGE_QUANTIZED_VALUES]);
    // If the softmax writes the bytes that the kernels take, they need no staging.
    if (!params.softmax.is_q16 && !midge_cpu_kernels(first)->q8->has_signed_inputs)
        params.softmax.of.q8.output.flip = params.values.left.flip = 0;

    return midge_emit_head(fused, 0,
                           &(midge_head){&midge_step_quantized_attention, &params.chain,
                                         sizeof params, &params.keys.epilogue.range, operands,
                                         .is_parallel = params.is_parallel,
                                         .later_nodes = fused->count - softmax});
}
