#include "os/pool.h"

#include <fenv.h>
#include <stdatomic.h>

#include "base/error.h"
#include "os/os.h"

enum {
    SPIN_NANOSECONDS = 300000, // Long enough to bridge the serial steps between two parallel ones.
    // A few microseconds of polling. Yields are rare because a thread inside a system call is slow
    // to respond.
    POLLS_PER_YIELD = 16384,
    // A share packs two task numbers into 32 bits, since some processors have no wider atomics.
    TASK_BITS = 16,
    MOST_TASKS = (1 << TASK_BITS) - 1, // A longer loop is run in parts.
};

typedef struct pool pool;

// Each worker starts on its own share of a loop's tasks. So from one layer to the next it keeps to
// the same part of the image, which is in its cache. Then it steals tasks from the other workers.
typedef struct {
    _Alignas(MIDGE_HEAP_ALIGNMENT) atomic_uint share; // Unclaimed tasks: end << TASK_BITS | first.
    pool *pool;
    midge_thread *thread;
} worker;

struct pool {
    midge_parallel base;
    midge_monitor *monitor;
    uint32_t worker_count;
    midge_task *task; // These four are read only by a worker that has claimed a task of the loop.
    const void *job;
    uint32_t first_task; // The task numbers in shares are relative to this one.
    fenv_t environment;  // The caller's, with its rounding mode and whether it flushes subnormals.
    atomic_uint loops_started;
    atomic_uint sleepers;
    atomic_bool stopping;
    _Alignas(MIDGE_HEAP_ALIGNMENT) atomic_uint unfinished;
    worker workers[]; // The first is the caller.
};

// The owner of a share takes tasks from its front, and helpers from its back.
static bool claim(worker *owner, bool from_front, uint32_t *task) {
    unsigned share = atomic_load(&owner->share);
    while ((share & MOST_TASKS) < share >> TASK_BITS) {
        const unsigned rest = from_front ? share + 1 : share - (1u << TASK_BITS);
        if (atomic_compare_exchange_weak(&owner->share, &share, rest)) {
            *task = from_front ? share & MOST_TASKS : rest >> TASK_BITS;
            return true;
        }
    }
    return false;
}

static void work(pool *self, uint32_t me) {
    unsigned finished = 0;
    for (uint32_t i = 0; i < self->worker_count; i++) {
        worker *owner = &self->workers[(me + i) % self->worker_count];
        for (uint32_t task; claim(owner, i == 0, &task); finished++) {
            if (me && !finished)
                fesetenv(&self->environment);
            self->task(self->job, self->first_task + task, me);
        }
    }
    if (finished)
        atomic_fetch_sub(&self->unfinished, finished);
}

static void await_loop(pool *self, unsigned loops_seen) {
    const uint64_t deadline = midge_os_now() + SPIN_NANOSECONDS;
    for (uint32_t polls = 1; atomic_load(&self->loops_started) == loops_seen; polls++) {
        if (polls % POLLS_PER_YIELD)
            continue;
        if (midge_os_now() < deadline) {
            midge_thread_yield();
            continue;
        }
        midge_monitor_lock(self->monitor);
        atomic_fetch_add(&self->sleepers, 1);
        while (atomic_load(&self->loops_started) == loops_seen)
            midge_monitor_wait(self->monitor);
        atomic_fetch_sub(&self->sleepers, 1);
        midge_monitor_unlock(self->monitor);
    }
}

static void worker_main(void *argument) {
    const worker *me = argument;
    pool *self = me->pool;
    for (;;) {
        const unsigned loops_seen = atomic_load(&self->loops_started);
        if (atomic_load(&self->stopping))
            return;
        work(self, (uint32_t)(me - self->workers));
        await_loop(self, loops_seen);
    }
}

static void announce(pool *self) {
    atomic_fetch_add(&self->loops_started, 1);
    if (atomic_load(&self->sleepers)) {
        midge_monitor_lock(self->monitor);
        midge_monitor_wake_all(self->monitor);
        midge_monitor_unlock(self->monitor);
    }
}

// The caller waits for tasks to finish, never for workers. So a worker that is slow to wake delays
// nothing, and neither does a worker that no longer exists after a fork.
static void run_part(pool *self, uint32_t count) {
    atomic_store(&self->unfinished, count);
    for (uint32_t i = 0; i < self->worker_count; i++) {
        const uint32_t first = count * i / self->worker_count;
        const uint32_t end = count * (i + 1) / self->worker_count;
        atomic_store(&self->workers[i].share, end << TASK_BITS | first);
    }
    announce(self);
    work(self, 0);
    for (uint32_t polls = 1; atomic_load(&self->unfinished); polls++) {
        if (polls % POLLS_PER_YIELD == 0)
            midge_thread_yield();
    }
}

static void run_in_pool(midge_parallel *parallel, midge_task *task, const void *job,
                        uint32_t count) {
    pool *self = (pool *)parallel;
    self->task = task;
    self->job = job;
    fegetenv(&self->environment);
    for (uint32_t done = 0, part; done < count; done += part) {
        part = MIDGE_MIN(count - done, MOST_TASKS);
        self->first_task = done;
        run_part(self, part);
    }
}

midge_status midge_pool_create(uint32_t threads, midge_parallel **parallel, midge_error *error) {
    pool *self = midge_os_allocate(sizeof *self + threads * sizeof self->workers[0]);
    if (!self)
        return MIDGE_ERROR_MEMORY;
    *self =
        (pool){.base = {run_in_pool}, .monitor = midge_monitor_create(), .worker_count = threads};
    for (uint32_t i = 0; i < threads; i++)
        self->workers[i] = (worker){.pool = self};

    bool started = self->monitor != NULL;
    for (uint32_t i = 1; started && i < threads; i++) {
        self->workers[i].thread = midge_thread_start(worker_main, &self->workers[i]);
        started = self->workers[i].thread != NULL;
    }
    if (!started) {
        midge_pool_free(&self->base);
        return midge_fail(error, MIDGE_ERROR_SYSTEM, "cannot start %u threads", (unsigned)threads);
    }
    *parallel = &self->base;
    return MIDGE_OK;
}

void midge_pool_free(midge_parallel *parallel) {
    pool *self = (pool *)parallel;
    if (!self)
        return;
    atomic_store(&self->stopping, true);
    announce(self);
    for (uint32_t i = 1; i < self->worker_count && self->workers[i].thread; i++)
        midge_thread_join(self->workers[i].thread);
    midge_monitor_free(self->monitor);
    midge_os_release(self);
}
