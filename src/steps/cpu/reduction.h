// The one loop behind the vector steps that reduce. It cuts the outputs into tiles, has a kernel
// compute the totals of each, and leaves it to the step to turn those into outputs.

#ifndef MIDGE_STEPS_CPU_REDUCTION_H
#define MIDGE_STEPS_CPU_REDUCTION_H

#include "kernels/kernels.h"
#include "kernels/reductions.h"
#include "steps/reduce/reduce.h"

// The reducer and the flip that find the greatest element of a type, or the least.
typedef struct midge_order {
    midge_reducer reducer; // MIDGE_REDUCERS if there is none.
    int32_t flip;
} midge_order;

midge_order midge_order_of(midge_type type, bool is_reversed);

// Whether the searching kernels take this type.
static inline bool midge_has_keys(midge_type type) {
    return midge_order_of(type, false).reducer < MIDGE_SUM_I32_WIDE;
}

typedef struct midge_vector_reduction {
    const midge_call *call;       // Its first operand is the input.
    const midge_reduction *loops; // Together they visit the whole input, which is not empty.
    midge_reducer reducer;
    int32_t flip;
    bool finds_position; // The totals are the positions of the greatest keys.
    // Writes `count` outputs, of which the first has the number `first`.
    void (*finish)(const struct midge_vector_reduction *self, const void *totals, size_t first,
                   size_t count);
} midge_vector_reduction;

midge_status midge_run_reduction(const midge_vector_reduction *reduction);

#endif
