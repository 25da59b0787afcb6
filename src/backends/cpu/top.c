#include "backends/cpu/top.h"

#include "base/shape.h"
#include "steps/cpu/reduction.h"
#include "steps/cpu/top.h"

// The reference step needs far less scratch memory, so it keeps the longest rows.
enum { LONGEST_TOP_ROW = 1 << 20 };

bool midge_is_vector_top(const midge_node *node) {
    if (node->def->code != TFL_OP_TOPK_V2)
        return false;
    const midge_tensor input = midge_node_input(node, 0);
    return midge_has_keys(input.type) && midge_shape_from_end(&input.shape, 0) <= LONGEST_TOP_ROW;
}

midge_status midge_lower_vector_top(midge_node_group *fused) {
    midge_node *node = &fused->nodes[0];
    const midge_top_params *params = node->options;
    const uint64_t words = (uint64_t)MIDGE_TOP_SCRATCH_ARRAYS * params->row_length;
    const midge_operand operands[] = {
        midge_input_operand(node, 0), midge_output_operand(node, 0), midge_output_operand(node, 1),
        midge_worker_scratch(node, words * sizeof(uint32_t), params->rows > 1)};
    return midge_emit(node, &midge_step_vector_top, params, sizeof *params, operands);
}
