#include "backends/cpu/matmul.h"

#include "backends/cpu/chain.h"
#include "backends/cpu/tiling.h"
#include "base/shape.h"
#include "ops/nn/weighted.h"
#include "steps/cpu/matmul.h"
#include "steps/cpu/parts.h"

static uint64_t packed_bytes(const midge_node *node) {
    const midge_matmul_options *options = node->options;
    return midge_panels_bytes(&midge_cpu_kernels(node)->f32->products,
                              (uint32_t)options->shape.outputs, (uint64_t)options->shape.inputs);
}

bool midge_is_matmul(const midge_node *node) {
    if (node->def != &midge_batch_matmul_def)
        return false;
    const midge_matmul_options *options = node->options;
    return options->weighted.scheme == MIDGE_SCHEME_F32 &&
           options->weighted.types.weights == MIDGE_FLOAT32 && !options->transposes_input &&
           options->shape.inputs > 0 &&
           midge_scratch_fits((double)packed_bytes(node), node->graph->settings->threads);
}

midge_status midge_lower_matmul(midge_fused *fused) {
    const midge_node *node = &fused->nodes[0];
    const midge_matmul_options *options = node->options;
    const midge_fully_connected shape = options->shape;
    const midge_tensor left = midge_weighted_input(node), right = midge_weighted_weights(node);
    const midge_tensor output = midge_node_output(node, 0);
    const uint32_t count = (uint32_t)midge_shape_count(&output.shape),
                   threads = node->graph->settings->threads;
    const uint64_t work =
        (uint64_t)count * (uint64_t)shape.inputs / midge_cpu_kernels(node)->f32->products.lanes;
    midge_matmul_params params = {
        .range = options->weighted.range,
        .rows = (uint32_t)shape.rows,
        .depth = (uint32_t)shape.inputs,
        .columns = (uint32_t)shape.outputs,
        .products = count / (uint32_t)(shape.rows * shape.outputs),
        .worker_bytes = (uint32_t)midge_round_up((size_t)packed_bytes(node), MIDGE_HEAP_ALIGNMENT),
        .is_right_transposed = options->transposes_weights,
        .is_parallel = threads > 1 && work >= MIDGE_MIN_PARALLEL_WORK,
        .batches = {1 + options->batches.rank, {{.extent = 1}}},
    };
    for (int32_t i = 0; i < options->batches.rank; i++)
        params.batches.axes[1 + i] = options->batches.axes[i];
    // Each part packs the right side for itself, so it takes many rows to repay one.
    const bool shares_rows =
        params.is_parallel && params.products < 4 * threads && params.products % threads;
    params.row_parts =
        shares_rows ? MIDGE_MIN(threads, (uint32_t)midge_divide_up(params.rows, 16)) : 1;

    midge_node *last = midge_last_node(fused);
    midge_operand operands[MIDGE_MATMUL_OPERANDS] = {{0}};
    operands[MIDGE_MATMUL_LEFT] = midge_operand_of(last, &left);
    operands[MIDGE_MATMUL_RIGHT] = midge_operand_of(last, &right);
    operands[MIDGE_MATMUL_SCRATCH] =
        midge_worker_scratch(last, params.worker_bytes, params.is_parallel);
    return midge_emit_head(fused, 0,
                           &(midge_head){&midge_step_matmul_f32, &params.chain,
                                         sizeof params - midge_loop_unused_bytes(&params.batches),
                                         &params.range, operands, MIDGE_MATMUL_OUTPUT,
                                         params.is_parallel});
}
