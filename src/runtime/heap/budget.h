// A heap that enforces the option `max_memory`. Its blocks come from midge_os_heap.

#ifndef MIDGE_RUNTIME_HEAP_BUDGET_H
#define MIDGE_RUNTIME_HEAP_BUDGET_H

#include "base/memory.h"
#include "midge/midge.h"

typedef struct midge_budget {
    midge_heap heap;
    size_t limit;
    size_t spent;
    // What `spent` would have been after the last refused allocation. midge_explain_heap resets it
    // to 0.
    size_t wanted;
} midge_budget;

midge_budget midge_budget_of(size_t max_memory); // 0 for no limit.

bool midge_has_limit(const midge_budget *budget);

// Returns `status`. If that is MIDGE_ERROR_MEMORY, this also fills `error`. `budget` may be NULL.
midge_status midge_explain_heap(midge_budget *budget, midge_status status, midge_error *error);

#endif
