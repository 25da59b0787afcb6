// CALL_ONCE runs a subgraph that sets up state: in the first run, and in the first after a reset.

#include "ops/control/call.h"

// Signatures that share state also share this flag.
static uint8_t *has_run(const midge_node *node) {
    const int32_t subgraph = midge_option(node, TFL_CALL_ONCE_OPTIONS_INIT_SUBGRAPH_INDEX);
    const midge_cell_key key = {MIDGE_CELL_ONCE, (uint32_t)subgraph, 0};
    return midge_state_bytes(node->graph->settings->state, key, 1, 0);
}

static midge_status evaluate_once(midge_node *node, const midge_call_site *site) {
    uint8_t *flag = has_run(node);
    if (!flag)
        return MIDGE_ERROR_MEMORY;
    if (!*flag || !node->graph->is_live)
        MIDGE_TRY(midge_evaluate_call(node, site));
    *flag = 1;
    midge_node_finish(node);
    return MIDGE_OK;
}

static midge_status prepare_call_once(midge_node *node) {
    midge_callee *callee = node->options;
    midge_call_site site;
    MIDGE_TRY(midge_find_call(node, 0, 0, &site));
    MIDGE_TRY(midge_expect_results(node, &site));
    if (!node->graph->is_live)
        MIDGE_TRY(midge_prepare_call(node, &site, callee));
    return callee->graph ? MIDGE_OK : evaluate_once(node, &site);
}

static midge_status lower_call_once(midge_node *node) {
    static const uint8_t yes = 1;
    const midge_operand flag = midge_operand_at(node, has_run(node));
    midge_block_start block;
    MIDGE_TRY(midge_begin_when(node, flag, (midge_when_params){.type = MIDGE_BOOL}, &block));
    MIDGE_TRY(midge_lower_call(node, *(const midge_callee *)node->options, 0));
    MIDGE_TRY(midge_emit_bytes(node, midge_constant(node, &yes, 1), flag, 1));
    midge_end_block(node, block);
    return MIDGE_OK;
}

static const midge_op_def call_once = {TFL_OP_CALL_ONCE,
                                       {0, 0, 0},
                                       .has_effects = true,
                                       .options_size = sizeof(midge_callee),
                                       .prepare = prepare_call_once};

const midge_operator midge_op_call_once = {&call_once, .lower = lower_call_once};
