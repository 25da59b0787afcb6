// The heap, up to the `max_memory` of the caller's options. Its blocks are those of midge_os_heap.

#ifndef MIDGE_RUNTIME_HEAP_BUDGET_H
#define MIDGE_RUNTIME_HEAP_BUDGET_H

#include "base/memory.h"
#include "midge/midge.h"

typedef struct midge_budget {
    midge_heap heap;
    size_t limit;
    size_t spent;
    size_t wanted; // The total that the latest refusal would have made. 0 once it is explained.
} midge_budget;

midge_budget midge_budget_of(size_t max_memory); // 0 for no limit.

// Describes a MIDGE_ERROR_MEMORY, and returns `status` whatever it is. `budget` may be NULL.
midge_status midge_explain_heap(midge_budget *budget, midge_status status, midge_error *error);

#endif
