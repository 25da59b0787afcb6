#include "graph/state.h"

#include <string.h>

static bool same_key(midge_cell_key a, midge_cell_key b) {
    return a.index == b.index && a.subgraph == b.subgraph && a.kind == b.kind;
}

static midge_cell *add_cell(midge_state *state, midge_cell_key key) {
    midge_cell *cell = midge_list_grow(&state->cells, state->memory, MIDGE_TEMPORARY, sizeof *cell);
    if (cell)
        *cell = (midge_cell){.key = key};
    return cell;
}

bool midge_state_find(midge_state *state, midge_cell_key key, uint32_t *number) {
    for (*number = 0; *number < state->cells.count; ++*number) {
        if (same_key(midge_state_cell(state, *number)->key, key))
            return true;
    }
    return add_cell(state, key) != NULL;
}

static void empty(const midge_state *state, midge_cell *cell) {
    if (cell->data && state->memory->heap)
        state->memory->heap->release(cell->data);
    cell->data = NULL;
    cell->bytes = 0;
}

bool midge_state_allocate(midge_state *state, midge_cell *cell, size_t bytes) {
    midge_memory *memory = state->memory;
    void *data = memory->heap ? memory->heap->allocate(MIDGE_MAX(bytes, 1))
                              : midge_allocate(memory, MIDGE_LASTING, bytes, 1);
    if (!data)
        return false;
    empty(state, cell);
    cell->data = memset(data, cell->initial, bytes);
    cell->bytes = (uint32_t)bytes;
    return true;
}

// After a resize a node may want another size. The old cell stays, for plans that still use it.
void *midge_state_bytes(midge_state *state, midge_cell_key key, size_t bytes, uint8_t initial) {
    for (uint32_t i = 0; i < state->cells.count; i++) {
        const midge_cell *cell = midge_state_cell(state, i);
        if (same_key(cell->key, key) && cell->data && cell->bytes == bytes)
            return cell->data;
    }
    midge_cell *cell = add_cell(state, key);
    if (!cell)
        return NULL;
    cell->initial = initial;
    return midge_state_allocate(state, cell, bytes) ? cell->data : NULL;
}

void midge_state_reset(midge_state *state) {
    for (uint32_t i = 0; i < state->cells.count; i++) {
        midge_cell *cell = midge_state_cell(state, i);
        if (cell->is_elastic)
            empty(state, cell);
        else if (cell->data && cell->key.kind != MIDGE_CELL_INSTANCE)
            memset(cell->data, cell->initial, cell->bytes);
    }
}

void midge_state_release(midge_state *state) {
    midge_memory_rewind(state->memory, MIDGE_LASTING, 0);
    for (uint32_t i = 0; i < state->cells.count; i++)
        empty(state, midge_state_cell(state, i));
    midge_memory_rewind(state->memory, MIDGE_TEMPORARY, 0);
}
