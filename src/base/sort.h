// Sorting, without qsort, which may allocate and breaks ties differently from one libc to another.

#ifndef MIDGE_BASE_SORT_H
#define MIDGE_BASE_SORT_H

#include "base/common.h"

// Negative if item a goes before item b, positive if after, and 0 for a tie.
typedef int midge_comparison(const void *argument, uint32_t a, uint32_t b);

#define MIDGE_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// Fills `items` with the indices 0 to count - 1, sorted by `compare` in n log n time. Ties go to
// the lower index, so the order is unique.
void midge_argsort(uint32_t *items, uint32_t count, midge_comparison *compare,
                   const void *argument);

// Fills `items` with only the first `wanted` numbers of that ranking, in n log wanted time.
void midge_rank_first(uint32_t *items, uint32_t wanted, uint32_t count, midge_comparison *compare,
                      const void *argument);

// A binary heap of item numbers, which keeps at items[0] the one that would be sorted first.
typedef struct midge_queue {
    uint32_t *items;
    uint32_t count;
    midge_comparison *compare;
    const void *argument;
    bool is_reversed; // Keeps the item that would be sorted last at items[0] instead.
} midge_queue;

// Turns items in any order into a heap, in linear time.
void midge_queue_start(const midge_queue *queue);

// Restores the order after items[0], or how it compares, has changed.
void midge_queue_settle(const midge_queue *queue);

// Moves items[0] to just past the end of the shortened queue.
void midge_queue_pop(midge_queue *queue);

#endif
