// Gather and scatter: copies whose source or destination is offset by indices read at run time.

#ifndef MIDGE_STEPS_INDEXING_INDEXED_H
#define MIDGE_STEPS_INDEXING_INDEXED_H

#include "steps/movement/copy.h"

// What to do with an index that would put the slice outside its axis.
enum midge_index_policy {
    MIDGE_INDEX_FAIL,
    MIDGE_INDEX_SKIP,
    MIDGE_INDEX_CLAMP,
    MIDGE_INDEX_FORWARD, // FORWARD and BACKWARD apply midge_slice_bound, and may then fail.
    MIDGE_INDEX_BACKWARD,
};

// How one index gives the start of a slice along one axis.
typedef struct midge_index_rule {
    int32_t position; // The index's offset from the loop's current position in the indices.
    int32_t extent;   // The size of the indexed axis.
    int32_t stride;
    int32_t span; // The distance from the slice's first element to its last.
    int32_t policy;
} midge_index_rule;

typedef struct midge_indexed_params {
    midge_transfer transfer; // The third array of its loop is the indices, in elements.
    uint8_t type;            // The data's type. Only scatter_add needs it.
    uint8_t index_type;
    uint16_t rule_count;
    midge_index_rule rules[MIDGE_MAX_RANK]; // Last, so that the plan can omit unused rules.
} midge_indexed_params;

// Operands: source, destination, indices.
extern const midge_step_kind midge_step_gather;  // The indices displace the source.
extern const midge_step_kind midge_step_scatter; // The indices displace the destination.
// Like scatter, but adds to the destination. Integers wrap, and bools are ORed.
extern const midge_step_kind midge_step_scatter_add;

// Resolves a slice's start or stop as Python does: a negative index counts from the end, and the
// result is clamped.
static inline int32_t midge_slice_bound(int32_t index, int32_t extent, bool is_backward) {
    return midge_clamp(index < 0 ? index + extent : index, -is_backward, extent - is_backward);
}

// Fails unless the index is within the axis.
midge_status midge_check_index(midge_error *error, int64_t index, int32_t extent);

#endif
