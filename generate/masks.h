// Attention masks. A mask has a row for each token of a run, which says what that token may see.

#ifndef MIDGE_GENERATE_MASKS_H
#define MIDGE_GENERATE_MASKS_H

#include "support.h"

// The tokens of one run. Its inputs have `length` rows, and those after `count` are padding.
typedef struct lm_chunk {
    const int32_t *tokens;
    int32_t start; // The position of the first token.
    int32_t count;
    int32_t length;
} lm_chunk;

// For a cache with a column for each position. A token sees all positions up to its own.
void midge_lm_fill_mask(const midge_tensor *mask, const lm_chunk *chunk);

// For a ring buffer, in which position p is at column p % ring. A token sees the last `window`
// positions. If the mask is wider than the ring, the chunk is not in the ring yet, and has the
// remaining columns.
void midge_lm_fill_ring_mask(const midge_tensor *mask, const lm_chunk *chunk, int32_t window,
                             int32_t ring);

#endif
