#include "runtime/heap/node_state.h"

typedef struct {
    midge_state *state;
    uint32_t first; // The first cell in the node's list.
    uint32_t number;
} node_state_user;

static midge_cell *next_cell(const midge_state *state, const midge_cell *cell) {
    return cell->next ? midge_state_cell(state, cell->next) : NULL;
}

static void drop_superseded(const midge_state *state, uint32_t first) {
    bool is_any_used = false;
    for (midge_cell *cell = midge_state_cell(state, first); cell; cell = next_cell(state, cell))
        is_any_used = is_any_used || cell->users;
    for (midge_cell *cell = midge_state_cell(state, first); cell; cell = next_cell(state, cell)) {
        if (is_any_used && !cell->users)
            midge_state_empty(state, cell);
    }
}

static void release_node_state(void *argument) {
    const node_state_user *self = argument;
    midge_state_cell(self->state, self->number)->users--;
    drop_superseded(self->state, self->first);
}

// Chooses the node's cell of this size, or else a cell without data, adding one if necessary.
static bool choose_cell(node_state_user *self, size_t bytes) {
    midge_state *state = self->state;
    uint32_t number = self->first;
    self->number = state->cells.count;
    do {
        const midge_cell *cell = midge_state_cell(state, number);
        if (!cell->data || cell->bytes == bytes)
            self->number = number;
        if (cell->data && cell->bytes == bytes)
            return true;
        number = cell->next;
    } while (number);
    if (self->number < state->cells.count)
        return true;

    midge_cell *added =
        midge_list_grow(&state->cells, state->memory, MIDGE_TEMPORARY, sizeof *added);
    if (!added)
        return false;
    midge_cell *first = midge_state_cell(state, self->first);
    *added = (midge_cell){.key = first->key, .next = first->next};
    first->next = self->number;
    return true;
}

void *midge_acquire_node_state(midge_state *state, midge_cell_key key, size_t bytes,
                               midge_memory *plan) {
    node_state_user *self = midge_allocate(plan, MIDGE_LASTING, 1, sizeof *self);
    if (!self)
        return NULL;
    self->state = state;
    if (!midge_state_find(state, key, &self->first) || !choose_cell(self, bytes) ||
        !midge_add_cleanup(plan, release_node_state, self))
        return NULL;
    midge_cell *cell = midge_state_cell(state, self->number);
    const bool has_data = cell->data || midge_state_allocate(state, cell, bytes);
    cell->users++;
    if (has_data)
        drop_superseded(state, self->first);
    return cell->data;
}
