#include "ops/control/resource.h"

midge_status midge_give_handle(midge_node *node, uint32_t number) {
    const midge_tensor handle = {.type = MIDGE_RESOURCE, .data = &number, .bytes = sizeof number};
    return midge_give_copy(node, 0, &handle);
}

midge_status midge_read_handle(midge_node *node, midge_cell_kind kind, midge_cell **cell) {
    midge_state *state = node->graph->settings->state;
    midge_tensor handle;
    midge_node_read_tensor(node, midge_node_input_index(node, 0), &handle);
    if (handle.type != MIDGE_INT32)
        MIDGE_TRY(midge_expect_type(node, &handle, MIDGE_RESOURCE));
    MIDGE_TRY(midge_expect_count(node, &handle, 1));
    if (!midge_node_is_constant(node, &handle))
        MIDGE_TRY(midge_node_await_run(node, "takes a handle that only a run can tell"));
    MIDGE_TRY(midge_node_read(node, &handle));
    uint32_t number = (uint32_t)midge_load_integer(MIDGE_UINT32, handle.data, 0);

    // Old models have no handles, and identify each variable by an int32 id.
    if (handle.type == MIDGE_INT32 &&
        !midge_state_find(state, (midge_cell_key){kind, MIDGE_NO_SUBGRAPH, number}, &number))
        return MIDGE_ERROR_MEMORY;
    if (number >= state->cells.count || midge_state_cell(state, number)->key.kind != kind)
        return midge_invalid_tensor(node, &handle, "is not a handle to a %s",
                                    kind == MIDGE_CELL_TABLE ? "hash table" : "variable");
    *cell = midge_state_cell(state, number);
    return MIDGE_OK;
}
