// Copies in which one end is displaced by indices that only a run supplies.

#ifndef MIDGE_STEPS_INDEXING_INDEXED_H
#define MIDGE_STEPS_INDEXING_INDEXED_H

#include "steps/movement/copy.h"

// What becomes of an index that would put the slice outside its axis.
enum midge_index_policy {
    MIDGE_INDEX_FAIL,
    MIDGE_INDEX_SKIP,
    MIDGE_INDEX_CLAMP,
    MIDGE_INDEX_FORWARD, // These two go through midge_slice_bound, and may then fail.
    MIDGE_INDEX_BACKWARD,
};

// How one index gives the start of a slice along one axis.
typedef struct midge_index_rule {
    int32_t position; // Of the index, from the one that the loop has reached.
    int32_t extent;   // Of the axis.
    int32_t stride;
    int32_t span; // From the slice's first element to its last.
    int32_t policy;
} midge_index_rule;

typedef struct midge_indexed_params {
    midge_transfer transfer; // The third array of its loop is the indices, in elements.
    uint8_t type;            // Of the data. Only adding needs it.
    uint8_t index_type;
    uint16_t rule_count;
    midge_index_rule rules[MIDGE_MAX_RANK]; // The plan leaves out those that are unused.
} midge_indexed_params;

// Operands: source, destination, indices.
extern const midge_step_kind midge_step_gather;      // The indices displace the source.
extern const midge_step_kind midge_step_scatter;     // They displace the destination.
extern const midge_step_kind midge_step_scatter_add; // Likewise. Integers wrap, and bools are ORed.

// Either end of a slice, as Python reads it: counted from the end if negative, and then clamped.
static inline int32_t midge_slice_bound(int32_t index, int32_t extent, bool is_backward) {
    return midge_clamp(index < 0 ? index + extent : index, -is_backward, extent - is_backward);
}

// Fails unless the index is within the axis.
midge_status midge_check_index(midge_error *error, int64_t index, int32_t extent);

#endif
