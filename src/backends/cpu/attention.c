#include "backends/cpu/attention.h"

#include <math.h>

#include "backends/cpu/tiling.h"
#include "ops/nn/attention.h"
#include "steps/cpu/attention.h"
#include "steps/cpu/parts.h"

// What the query rows along an axis have in common.
typedef enum { SHARES_KEYS_AND_MASK, SHARES_KEYS, SHARES_NOTHING } sharing;

static sharing sharing_of(const midge_attention_axis *axis) {
    if (axis->strides[MIDGE_ATTENTION_KEY] || axis->strides[MIDGE_ATTENTION_VALUE])
        return SHARES_NOTHING;
    return axis->strides[MIDGE_ATTENTION_MASK] ? SHARES_KEYS : SHARES_KEYS_AND_MASK;
}

// Sorts the row axes so that the rows which share the most are neighbours.
static midge_vector_attention_params arrange(const midge_node *node) {
    const midge_attention_params *given = node->options;
    midge_vector_attention_params params = {.batches = 1, .rows = 1, .attention = *given};
    params.has_mask = midge_node_input(node, MIDGE_ATTENTION_MASK).index >= 0;
    params.attention.axis_count = MIDGE_FIRST_ROW_AXIS;
    for (sharing wanted = SHARES_KEYS_AND_MASK; wanted <= SHARES_NOTHING; wanted++) {
        for (int32_t i = MIDGE_FIRST_ROW_AXIS; i < given->axis_count; i++) {
            const midge_attention_axis *axis = &given->axes[i];
            if (axis->extent == 1 || sharing_of(axis) != wanted)
                continue;
            params.attention.axes[params.attention.axis_count++] = *axis;
            *(wanted == SHARES_NOTHING ? &params.batches : &params.rows) *= (uint32_t)axis->extent;
        }
    }
    return params;
}

bool midge_is_vector_attention(const midge_node *node) {
    if (node->def != &midge_attention_def && node->def != &midge_odml_attention_def)
        return false;
    const midge_vector_attention_params params = arrange(node);
    const midge_attention_params *attention = &params.attention;
    // The step scales the queries and not the scores. A large factor could make a query overflow
    // though its scores do not.
    const float factor = midge_query_factor(attention);
    return isnormal(factor) && fabsf(factor) <= 1024 &&
           attention->axes[MIDGE_AXIS_OF_KEYS].extent > 0 &&
           midge_attention_is_contiguous(attention, MIDGE_ATTENTION_KEY) &&
           midge_attention_is_contiguous(attention, MIDGE_ATTENTION_VALUE) &&
           midge_scratch_fits(
               (double)midge_attention_scratch_bytes(&params, midge_cpu_kernels(node)), 1);
}

midge_status midge_lower_vector_attention(midge_node_group *fused) {
    midge_node *node = midge_last_node(fused);
    const midge_kernels *kernels = midge_cpu_kernels(node);
    const uint32_t threads = node->graph->settings->threads;
    midge_vector_attention_params params = arrange(node);
    const midge_attention_axis *axes = params.attention.axes;
    const double products =
        (double)params.batches * params.rows * axes[MIDGE_AXIS_OF_KEYS].extent *
        ((double)axes[MIDGE_AXIS_OF_DEPTH].extent + axes[MIDGE_AXIS_OF_VALUE_DEPTH].extent);
    params.worker_bytes = (uint32_t)midge_attention_scratch_bytes(&params, kernels);
    const bool is_parallel =
        threads > 1 && products / kernels->f32->products.lanes >= (double)MIDGE_MIN_PARALLEL_WORK &&
        midge_scratch_fits(params.worker_bytes, threads);
    params.parts = is_parallel ? MIDGE_MIN(midge_attention_tiles(&params), MIDGE_MAX_PARTS) : 1;
    params.workers = is_parallel ? threads : 1;

    midge_operand operands[MIDGE_ATTENTION_OPERANDS];
    midge_attention_operands(node, operands);
    operands[MIDGE_ATTENTION_SCRATCH] =
        midge_worker_scratch(node, params.worker_bytes, is_parallel);
    return midge_emit(node, &midge_step_vector_attention, &params,
                      sizeof params - midge_attention_unused_bytes(&params.attention), operands);
}
