// Sorting, without qsort, which may allocate and breaks ties differently from one libc to another.

#ifndef MIDGE_BASE_SORT_H
#define MIDGE_BASE_SORT_H

#include "base/common.h"

// Negative if item a goes before item b, positive if after, and 0 for a tie.
typedef int midge_comparison(const void *argument, uint32_t a, uint32_t b);

#define MIDGE_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// Sorts item numbers in n log n time. Ties go to the lower number, so the order is unique.
void midge_sort(uint32_t *items, uint32_t count, midge_comparison *compare, const void *argument);

// The same, after filling `items` with the numbers from 0.
void midge_rank(uint32_t *items, uint32_t count, midge_comparison *compare, const void *argument);

#endif
