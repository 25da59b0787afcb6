#include "backends/cpu/matmul.h"

#include "backends/cpu/chain.h"
#include "backends/cpu/input_rows.h"
#include "backends/cpu/product.h"
#include "backends/cpu/quantized_attention.h"
#include "backends/cpu/tiling.h"
#include "ops/nn/weighted.h"
#include "steps/cpu/matmul.h"

// Consecutive left matrices that share a right matrix become one with more rows.
static void join_matrices(midge_product *product) {
    midge_loop *batches = &product->batches;
    if (batches->rank == 1 || batches->axes[1].strides[MIDGE_LAYER_WEIGHTS])
        return;
    const int32_t joined = batches->axes[1].extent;
    product->rows *= (uint32_t)joined;
    batches->axes[1].extent = 1;
    for (int32_t i = 2; i < batches->rank; i++)
        batches->axes[i].strides[MIDGE_LAYER_INPUT] /= joined;
}

// A matrix times one column has the same elements as that column, as a row, times the transposed
// matrix. That form needs no packing, and it fills the vectors.
static bool swaps_sides(const midge_node *node) {
    if (node->def != &midge_batch_matmul_def)
        return false;
    const midge_matmul_options *options = node->options;
    const midge_weighted_types types = options->weighted.types;
    return options->shape.outputs == 1 && types.input == types.weights &&
           types.input != MIDGE_INT16;
}

static void swap_sides(midge_product *product) {
    const midge_q8 left = product->left;
    product->left = product->right;
    product->right = left;
    product->most_packed = product->columns = product->rows;
    product->rows = 1;
    product->is_right_transposed = true;
    for (int32_t i = 0; i < product->batches.rank; i++) {
        midge_axis *axis = &product->batches.axes[i];
        *axis = (midge_axis){axis->extent, {axis->strides[1], axis->strides[0]}};
    }
}

// Columns are packed in blocks that stay in the L2 cache while all the rows pass them. Threads cut
// the longer side, since each must pack its own columns or stage its own rows.
static void cut_into_blocks(midge_matmul_params *params, const midge_kernels *kernels,
                            uint32_t threads) {
    enum { BLOCK_BYTES = 256 * 1024, LEAST_ROWS = 16 };
    midge_product *product = &params->product;
    const uint32_t groups = (uint32_t)midge_divide_up(product->columns, MIDGE_PRODUCT_COLUMNS);
    const uint64_t cached_groups = MIDGE_MAX(
        BLOCK_BYTES / midge_product_panels_bytes(product, kernels, MIDGE_PRODUCT_COLUMNS), 1);
    params->column_parts = (uint32_t)midge_divide_up(groups, (size_t)cached_groups);
    params->row_parts = 1;
    const uint32_t sharers =
        midge_threads_for_each(params->matrices * params->column_parts, threads);
    if (product->columns >= product->rows && (groups % sharers == 0 || groups >= 4 * sharers))
        params->column_parts =
            MIDGE_MIN((uint32_t)midge_round_up(params->column_parts, sharers), groups);
    else
        params->row_parts =
            MIDGE_MIN(sharers, (uint32_t)midge_divide_up(product->rows, LEAST_ROWS));
    product->most_packed =
        MIDGE_MIN((uint32_t)midge_divide_up(groups, params->column_parts) * MIDGE_PRODUCT_COLUMNS,
                  product->columns);
}

static bool arrange(const midge_node *node, uint32_t threads, midge_matmul_params *params) {
    const midge_kernels *kernels = midge_cpu_kernels(node);
    *params = (midge_matmul_params){.is_parallel = false};
    if (!midge_read_product(node, &params->product))
        return false;
    if (swaps_sides(node))
        swap_sides(&params->product);
    join_matrices(&params->product);
    params->matrices = midge_matrix_count(&params->product);
    params->is_parallel =
        threads > 1 && midge_product_work(&params->product, kernels) >= MIDGE_MIN_PARALLEL_WORK;
    cut_into_blocks(params, kernels, params->is_parallel ? threads : 1);
    const uint64_t bytes = midge_product_scratch_bytes(&params->product, kernels);
    params->worker_bytes = (uint32_t)bytes;
    return midge_scratch_fits((double)bytes, threads);
}

bool midge_is_matmul(const midge_node *node) {
    midge_matmul_params params;
    return arrange(node, 1, &params);
}

midge_status midge_lower_matmul(midge_node_group *fused) {
    if (midge_is_whole_attention(fused))
        return midge_lower_quantized_attention(fused);
    midge_node *node = &fused->nodes[0], *last = midge_last_node(fused);
    midge_matmul_params params;
    if (!arrange(node, node->graph->settings->threads, &params))
        arrange(node, 1, &params);

    const midge_tensor left = midge_weighted_input(node);
    midge_operand operands[MIDGE_MATMUL_OPERANDS] = {{0}};
    operands[MIDGE_MATMUL_LEFT] = midge_operand_of(last, &left);
    MIDGE_TRY(midge_transpose_to_rows(node, last, &operands[MIDGE_MATMUL_LEFT]));
    midge_product_operands(node, last, &params.product, &operands[MIDGE_MATMUL_PRODUCT]);
    if (swaps_sides(node)) {
        const midge_operand matrix = operands[MIDGE_MATMUL_LEFT];
        operands[MIDGE_MATMUL_LEFT] = operands[MIDGE_MATMUL_PRODUCT + MIDGE_PRODUCT_RIGHT];
        operands[MIDGE_MATMUL_PRODUCT + MIDGE_PRODUCT_RIGHT] = matrix;
    }
    operands[MIDGE_MATMUL_SCRATCH] =
        midge_worker_scratch(last, params.worker_bytes, params.is_parallel);
    const bool is_float = params.product.type == MIDGE_PRODUCT_F32;
    return midge_emit_head(
        fused, 0,
        &(midge_head){is_float ? &midge_step_matmul_f32 : &midge_step_matmul_q8, &params.chain,
                      sizeof params - midge_loop_unused_bytes(&params.product.batches),
                      &params.product.epilogue.range, operands, MIDGE_MATMUL_OUTPUT,
                      params.is_parallel});
}
