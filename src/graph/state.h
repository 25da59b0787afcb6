// What an interpreter keeps from one run to the next. It outlives any plan, so that it survives a
// resize and can serve several signatures.

#ifndef MIDGE_GRAPH_STATE_H
#define MIDGE_GRAPH_STATE_H

#include "base/memory.h"
#include "midge/midge.h"

typedef enum midge_cell_kind {
    MIDGE_CELL_TENSOR,   // A variable tensor.
    MIDGE_CELL_NODE,     // What a node keeps for itself.
    MIDGE_CELL_INSTANCE, // What a custom operator's `init` has made. A reset leaves it alone.
    MIDGE_CELL_ONCE,     // Whether a subgraph has run for CALL_ONCE.
    MIDGE_CELL_VARIABLE, // A resource variable, keyed by the first node that named it.
    MIDGE_CELL_TABLE,    // A hash table, keyed by its number.
} midge_cell_kind;

#define MIDGE_NO_SUBGRAPH UINT32_MAX // The subgraph in a key that is only a number.

typedef struct midge_cell_key {
    uint32_t kind;
    uint32_t subgraph;
    uint32_t index;
} midge_cell_key;

typedef struct midge_cell {
    MIDGE_WIDE(void *, data); // NULL until it has a size.
    midge_cell_key key;
    uint32_t children[2]; // The cells form a binary search tree. See state.c.
    uint32_t bytes;
    uint8_t initial; // The value of every byte after a reset.
    // The cell changes size during runs, so no step holds its address. A reset frees its data.
    bool is_elastic;
    // A resource variable has a type, a shape and a scale. Its zero point is `initial`.
    uint8_t type;
    uint8_t rank;
    union {
        struct {
            int32_t dims[MIDGE_MAX_RANK];
            float scale;
        };
        struct { // For a node's own state. See runtime/heap/node_state.c.
            uint32_t users;
            uint32_t next;
        };
    };
} midge_cell;

typedef struct midge_state {
    midge_memory *memory; // In a caller's buffer the cells are temporary, and their data lasts.
    midge_list cells;
    // On the heap, this is called instead of midge_state_bytes for a node's own state.
    void *(*acquire_node_state)(struct midge_state *state, midge_cell_key key, size_t bytes,
                                midge_memory *plan);
    bool has_variables;
    // Some resource variable may change shape, so none can have a fixed place in a plan.
    bool variables_vary;
} midge_state;

// Refer to a cell by its number, because adding a cell may move the others.
static inline midge_cell *midge_state_cell(const midge_state *state, uint32_t number) {
    return (midge_cell *)state->cells.items + number;
}

// The functions below return false or NULL when out of memory.

// Finds a cell, or adds it without data.
bool midge_state_find(midge_state *state, midge_cell_key key, uint32_t *number);

// For midge_state_search, which is like midge_state_find for a cell that its key alone does not
// identify.
typedef struct midge_cell_search {
    midge_cell_key key; // For a cell that has to be added.
    uint64_t hash;      // A hash. It must be equal for all searches that match the same cell.
    bool (*matches)(const struct midge_cell_search *search, const midge_cell *cell);
    const void *argument;
} midge_cell_search;

bool midge_state_search(midge_state *state, const midge_cell_search *search, uint32_t *number);

// Gives a cell new data, filled with its `initial` byte. On failure the cell keeps its old data.
bool midge_state_allocate(midge_state *state, midge_cell *cell, size_t bytes);

void midge_state_empty(const midge_state *state, midge_cell *cell);

// The data of the cell with this key and size, which is added if there is none.
void *midge_state_bytes(midge_state *state, midge_cell_key key, size_t bytes, uint8_t initial);

// The byte that fills a state tensor at first: the zero point for int8, and otherwise 0.
static inline uint8_t midge_initial_byte(const midge_tensor *tensor) {
    return tensor->type == MIDGE_INT8 ? (uint8_t)tensor->zero_point : 0;
}

// For state on the heap.
void midge_state_reset(midge_state *state);
void midge_state_release(midge_state *state);

#endif
