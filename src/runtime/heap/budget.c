#include "runtime/heap/budget.h"

#include "base/error.h"
#include "os/os.h"

static void *budget_allocate(const midge_heap *heap, size_t size) {
    midge_budget *self = (midge_budget *)heap;
    const size_t total = self->spent + MIDGE_MIN(size, SIZE_MAX - self->spent);
    if (total > self->limit) {
        self->wanted = total;
        return NULL;
    }
    void *block = midge_os_allocate(size);
    if (block)
        self->spent = total;
    return block;
}

static void budget_release(const midge_heap *heap, void *block, size_t size) {
    ((midge_budget *)heap)->spent -= size;
    midge_os_release(block);
}

midge_budget midge_budget_of(size_t max_memory) {
    const size_t most = SIZE_MAX - 1; // A total that saturates at SIZE_MAX exceeds this.
    return (midge_budget){{budget_allocate, budget_release},
                          max_memory ? MIDGE_MIN(max_memory, most) : most};
}

bool midge_has_limit(const midge_budget *budget) {
    return budget->limit != midge_budget_of(0).limit;
}

midge_status midge_explain_heap(midge_budget *budget, midge_status status, midge_error *error) {
    const size_t wanted = budget ? budget->wanted : 0;
    if (budget)
        budget->wanted = 0;
    if (status != MIDGE_ERROR_MEMORY)
        return status;
    if (!wanted)
        return midge_fail(error, status, "out of memory");
    return midge_fail(error, status,
                      "the model needs at least %zu bytes of memory, and max_memory is %zu", wanted,
                      budget->limit);
}
