// Parallel loops, as the core sees them.

#ifndef MIDGE_BASE_PARALLEL_H
#define MIDGE_BASE_PARALLEL_H

#include "base/common.h"

// Tasks that run at the same time get different `worker` numbers, so each worker can have its own
// scratch memory.
typedef void midge_task(const void *job, uint32_t task, uint32_t worker);

typedef struct midge_parallel {
    // Returns when tasks 0 to count - 1 have all run.
    void (*run)(struct midge_parallel *self, midge_task *task, const void *job, uint32_t count);
} midge_parallel;

// Without `parallel`, the caller runs the tasks as worker 0.
static inline void midge_parallel_for(midge_parallel *parallel, midge_task *task, const void *job,
                                      uint32_t count) {
    if (parallel && count > 1) {
        parallel->run(parallel, task, job, count);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        task(job, i, 0);
}

#endif
