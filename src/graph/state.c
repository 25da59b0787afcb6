#include "graph/state.h"

#include <string.h>

static bool same_key(midge_cell_key a, midge_cell_key b) {
    return a.index == b.index && a.subgraph == b.subgraph && a.kind == b.kind;
}

// The cells form a binary tree. Each bit of the hash `way`, from the lowest up, chooses a child.
// Cell 0 is the root, so a child of 0 means that there is none.
bool midge_state_search(midge_state *state, const midge_cell_search *search, uint32_t *number) {
    uint32_t parent = 0, side = 0;
    *number = 0;
    for (uint64_t hash = search->hash; *number < state->cells.count; hash >>= 1) {
        const midge_cell *cell = midge_state_cell(state, *number);
        if (search->matches(search, cell))
            return true;
        parent = *number;
        side = hash & 1;
        *number = cell->children[side] ? cell->children[side] : state->cells.count;
    }
    midge_cell *cell = midge_list_grow(&state->cells, state->memory, MIDGE_TEMPORARY, sizeof *cell);
    if (!cell)
        return false;
    *cell = (midge_cell){.key = search->key};
    midge_state_cell(state, parent)->children[side] = *number;
    return true;
}

// The argument is the size that the cell must have if it has data, or NULL for any.
static bool has_key_and_size(const midge_cell_search *search, const midge_cell *cell) {
    const size_t *bytes = search->argument;
    return same_key(cell->key, search->key) && (!bytes || !cell->data || cell->bytes == *bytes);
}

static bool find_or_add(midge_state *state, midge_cell_key key, const size_t *bytes,
                        uint32_t *number) {
    const uint64_t hash = key.index ^ (uint64_t)key.subgraph << 20;
    return midge_state_search(state, &(midge_cell_search){key, hash, has_key_and_size, bytes},
                              number);
}

bool midge_state_find(midge_state *state, midge_cell_key key, uint32_t *number) {
    return find_or_add(state, key, NULL, number);
}

void midge_state_empty(const midge_state *state, midge_cell *cell) {
    const midge_heap *heap = state->memory->heap;
    if (cell->data && heap)
        heap->release(heap, cell->data, MIDGE_MAX(cell->bytes, 1));
    cell->data = NULL;
    cell->bytes = 0;
}

bool midge_state_allocate(midge_state *state, midge_cell *cell, size_t bytes) {
    midge_memory *memory = state->memory;
    void *data = memory->heap ? memory->heap->allocate(memory->heap, MIDGE_MAX(bytes, 1))
                              : midge_allocate(memory, MIDGE_LASTING, bytes, 1);
    if (!data)
        return false;
    midge_state_empty(state, cell);
    cell->data = memset(data, cell->initial, bytes);
    cell->bytes = (uint32_t)bytes;
    return true;
}

// A subgraph that is called with two shapes may want two sizes.
void *midge_state_bytes(midge_state *state, midge_cell_key key, size_t bytes, uint8_t initial) {
    uint32_t number;
    if (!find_or_add(state, key, &bytes, &number))
        return NULL;
    midge_cell *cell = midge_state_cell(state, number);
    if (cell->data)
        return cell->data;
    cell->initial = initial;
    return midge_state_allocate(state, cell, bytes) ? cell->data : NULL;
}

void midge_state_reset(midge_state *state) {
    for (uint32_t i = 0; i < state->cells.count; i++) {
        midge_cell *cell = midge_state_cell(state, i);
        if (cell->is_elastic)
            midge_state_empty(state, cell);
        else if (cell->data && cell->key.kind != MIDGE_CELL_INSTANCE)
            memset(cell->data, cell->initial, cell->bytes);
    }
}

void midge_state_release(midge_state *state) {
    midge_memory_rewind(state->memory, MIDGE_LASTING, 0);
    for (uint32_t i = 0; i < state->cells.count; i++)
        midge_state_empty(state, midge_state_cell(state, i));
    midge_memory_rewind(state->memory, MIDGE_TEMPORARY, 0);
}
