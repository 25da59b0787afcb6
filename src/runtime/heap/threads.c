#include "runtime/heap/threads.h"

#include "os/pool.h"
#include "runtime/heap/fallback.h"

static void use_pool(midge_heap_interpreter *self, midge_parallel *pool, uint32_t threads) {
    self->runner.evaluator.parallel = self->runner.context.parallel = pool;
    self->settings.threads = threads;
}

bool midge_change_threads(midge_interpreter *interpreter, uint32_t threads) {
    midge_heap_interpreter *self = (midge_heap_interpreter *)interpreter;
    midge_parallel *const earlier_pool = self->runner.context.parallel, *pool = NULL;
    const uint32_t earlier_threads = self->settings.threads;
    if (threads > 1 && midge_pool_create(threads, &pool, NULL) != MIDGE_OK)
        return false;
    use_pool(self, pool, threads);
    if (!midge_plan_fallback(self)) {
        use_pool(self, earlier_pool, earlier_threads);
        midge_pool_free(pool);
        return false;
    }
    midge_pool_free(earlier_pool);
    // A plan has scratch memory for the number of threads that it was made for.
    midge_program_cache_clear(&self->earlier_programs);
    return true;
}
