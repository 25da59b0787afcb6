#include "backends/cpu/log_softmax.h"

#include "ops/nn/softmax.h"
#include "steps/cpu/log_softmax.h"

bool midge_is_log_softmax_q8(const midge_node *node) {
    return node->def->code == TFL_OP_LOG_SOFTMAX &&
           midge_type_in(midge_node_input(node, 0).type, MIDGE_SET_Q8);
}

static midge_status fill_table(midge_node *node, const midge_recipe *recipe, void *constant) {
    (void)node;
    midge_tabulate_log_softmax(recipe->argument, constant);
    return MIDGE_OK;
}

midge_status midge_lower_log_softmax_q8(midge_node_group *fused) {
    midge_node *node = &fused->nodes[0];
    const midge_softmax_q8_params params =
        midge_softmax_q8_of(node, midge_node_output(node, 0).zero_point);
    midge_overwrite_input(node, 0);
    const midge_operand operands[] = {
        midge_input_operand(node, 0), midge_output_operand(node, 0),
        midge_derive(
            node, &(midge_recipe){fill_table, &params, .bytes = sizeof(midge_log_softmax_table)})};
    return midge_emit(node, &midge_step_vector_log_softmax_q8, &params, sizeof params, operands);
}
