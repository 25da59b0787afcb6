#include "runtime/heap/restart.h"

#include <string.h>

#include "os/os.h"
#include "runtime/heap/on_heap.h"

// `queue` has room for every subgraph, and holds the first one to visit.
static void mark_callees(midge_file file, uint32_t count, uint32_t *queue, bool *is_marked) {
    is_marked[queue[0]] = true;
    for (uint32_t visited = 0, queued = 1; visited < queued; visited++) {
        const midge_subgraph subgraph = midge_file_subgraph(file, queue[visited]);
        for (uint32_t index = 0; queued < count && index < subgraph.nodes.count; index++) {
            const midge_file_node node = midge_file_node_at(&subgraph, index);
            const midge_callees callees = midge_file_callees(file, &node);
            for (uint32_t i = 0; i < callees.count; i++) {
                const uint32_t callee = (uint32_t)midge_callees_at(&callees, i);
                if (callee < count && !is_marked[callee]) {
                    is_marked[callee] = true;
                    queue[queued++] = callee;
                }
            }
        }
    }
}

static const midge_state *state_of(const midge_interpreter *interpreter) {
    return &((const midge_heap_interpreter *)interpreter)->state_group->state;
}

// `is_marked` has a flag for each subgraph, or is NULL for all of them.
static void reset_cells(const midge_state *state, midge_cell_kind kind, const bool *is_marked) {
    for (uint32_t i = 0; i < state->cells.count; i++) {
        const midge_cell *cell = midge_state_cell(state, i);
        if (cell->key.kind == (uint32_t)kind && cell->data &&
            (!is_marked || is_marked[cell->key.subgraph]))
            memset(cell->data, cell->initial, cell->bytes);
    }
}

void midge_reset_variable_tensors(midge_interpreter *interpreter) {
    reset_cells(state_of(interpreter), MIDGE_CELL_TENSOR, NULL);
}

midge_status midge_restart_sequences(midge_interpreter *interpreter, midge_error *error) {
    const midge_state *state = state_of(interpreter);
    if (!state->cells.count)
        return MIDGE_OK;
    const uint32_t count = midge_file_vector(interpreter->file, TFL_MODEL_SUBGRAPHS).count;
    uint32_t *queue = midge_os_allocate(count * (sizeof *queue + sizeof(bool)));
    if (!queue)
        return midge_explain_heap(NULL, MIDGE_ERROR_MEMORY, error);
    bool *is_marked = memset(queue + count, false, count * sizeof(bool));
    queue[0] = midge_file_entry(interpreter->file, interpreter->signature).subgraph.index;
    mark_callees(interpreter->file, count, queue, is_marked);
    reset_cells(state, MIDGE_CELL_TENSOR, is_marked);
    reset_cells(state, MIDGE_CELL_NODE, is_marked);
    midge_os_release(queue);
    return MIDGE_OK;
}
