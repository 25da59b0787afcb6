#include "backends/cpu/matmul.h"

#include "backends/cpu/chain.h"
#include "backends/cpu/layer.h"
#include "backends/cpu/tiling.h"
#include "base/shape.h"
#include "ops/nn/weighted.h"
#include "steps/cpu/matmul.h"
#include "steps/cpu/parts.h"

static uint64_t scratch_bytes(const midge_node *node) {
    const midge_matmul_options *options = node->options;
    const midge_matmul_params sizes = {.depth = (uint32_t)options->shape.inputs,
                                       .columns = (uint32_t)options->shape.outputs,
                                       .is_float = options->weighted.scheme == MIDGE_SCHEME_F32};
    return midge_matmul_scratch_bytes(&sizes, midge_cpu_kernels(node));
}

bool midge_is_matmul(const midge_node *node) {
    if (node->def != &midge_batch_matmul_def)
        return false;
    const midge_matmul_options *options = node->options;
    const midge_weighted *weighted = &options->weighted;
    const bool is_int8 = weighted->scheme == MIDGE_SCHEME_Q8 &&
                         weighted->types.input == MIDGE_INT8 && !weighted->is_per_channel;
    return (is_int8 || weighted->scheme == MIDGE_SCHEME_F32) &&
           weighted->types.weights == weighted->types.input && !options->transposes_input &&
           options->shape.inputs > 0 && midge_scratch_fits((double)scratch_bytes(node), 1) &&
           midge_sums_fit(node);
}

static void read_numbers(const midge_node *node, midge_matmul_params *params) {
    params->epilogue.range = midge_weighted_of(node)->range;
    params->is_float = midge_weighted_of(node)->scheme == MIDGE_SCHEME_F32;
    if (params->is_float)
        return;
    const midge_weighted_q8 formats = midge_weighted_q8_of(node);
    const midge_weighted_scales scales = midge_weighted_scales_of(node);
    params->left = formats.input;
    params->right = formats.weights;
    params->multiplier = midge_weighted_multiplier(&scales, 0);
    params->epilogue.format = formats.output;
    params->epilogue.rescaling = (int32_t)midge_rescaling_of(node);
}

midge_status midge_lower_matmul(midge_node_group *fused) {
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
        .rows = (uint32_t)shape.rows,
        .depth = (uint32_t)shape.inputs,
        .columns = (uint32_t)shape.outputs,
        .products = count / (uint32_t)(shape.rows * shape.outputs),
        .worker_bytes = (uint32_t)midge_round_up((size_t)scratch_bytes(node), MIDGE_HEAP_ALIGNMENT),
        .is_right_transposed = options->transposes_weights,
        .is_parallel = threads > 1 && work >= MIDGE_MIN_PARALLEL_WORK &&
                       midge_scratch_fits((double)scratch_bytes(node), threads),
        .batches = {1 + options->batches.rank, {{.extent = 1}}},
    };
    read_numbers(node, &params);
    for (int32_t i = 0; i < options->batches.rank; i++)
        params.batches.axes[1 + i] = options->batches.axes[i];
    // Each task packs the right matrix for itself, so it needs many rows to repay that.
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
    return midge_emit_head(
        fused, 0,
        &(midge_head){params.is_float ? &midge_step_matmul_f32 : &midge_step_matmul_q8,
                      &params.chain, sizeof params - midge_loop_unused_bytes(&params.batches),
                      &params.epilogue.range, operands, MIDGE_MATMUL_OUTPUT, params.is_parallel});
}
