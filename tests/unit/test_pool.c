// The thread pool. A fault here often shows as a hang, which CTest's time limit ends.

#define _POSIX_C_SOURCE 200809L

#include "unit.h"

#include <stdatomic.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <time.h>
#endif

#include "os/os.h"
#include "os/pool.h"

enum { MOST_THREADS = 5, MOST_TASKS = 100 };

// Tasks only record, since cmocka's assertions belong to the main thread.
typedef struct {
    uint32_t threads;
    uint32_t runs[MOST_TASKS]; // Not atomic: the pool has to order these writes itself.
    atomic_bool is_busy[MOST_THREADS];
    atomic_bool shared_a_worker;
    atomic_uint arrived;
} record;

static void count_run(const void *job, uint32_t task, uint32_t worker) {
    record *seen = *(record *const *)job;
    if (worker >= seen->threads || atomic_exchange(&seen->is_busy[worker], true)) {
        atomic_store(&seen->shared_a_worker, true);
        return;
    }
    seen->runs[task]++;
    atomic_store(&seen->is_busy[worker], false);
}

// Returns only when every thread is inside a task.
static void meet(const void *job, uint32_t task, uint32_t worker) {
    record *seen = *(record *const *)job;
    seen->runs[task] = 1u << worker;
    atomic_fetch_add(&seen->arrived, 1);
    while (atomic_load(&seen->arrived) < seen->threads)
        midge_thread_yield();
}

static bool runs_each_once(midge_parallel *pool, uint32_t threads, uint32_t count) {
    record seen = {.threads = threads}, *job = &seen;
    midge_parallel_for(pool, count_run, &job, count);
    for (uint32_t task = 0; task < MOST_TASKS; task++) {
        if (seen.runs[task] != (task < count))
            return false;
    }
    return !atomic_load(&seen.shared_a_worker);
}

static midge_parallel *pool_of(uint32_t threads) {
    midge_parallel *pool = NULL;
    assert_int_equal(midge_pool_create(threads, &pool, NULL), MIDGE_OK);
    return pool;
}

static void let_workers_fall_asleep(void) {
#ifdef _WIN32
    Sleep(5);
#else
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
#endif
}

static void every_task_runs_once(void **state) {
    (void)state;
    assert_true(runs_each_once(NULL, 1, MOST_TASKS));
    for (uint32_t threads = 1; threads <= MOST_THREADS; threads++) {
        midge_parallel *pool = pool_of(threads);
        for (uint32_t loop = 0; loop < 2000; loop++)
            assert_true(runs_each_once(pool, threads, loop % (MOST_TASKS + 1)));
        midge_pool_free(pool);
    }
}

static void every_worker_joins_in_even_after_sleeping(void **state) {
    (void)state;
    midge_parallel *pool = pool_of(MOST_THREADS);
    for (int loop = 0; loop < 20; loop++) {
        record seen = {.threads = MOST_THREADS}, *job = &seen;
        midge_parallel_for(pool, meet, &job, MOST_THREADS);
        uint32_t workers = 0;
        for (uint32_t task = 0; task < MOST_THREADS; task++)
            workers |= seen.runs[task];
        assert_int_equal(workers, (1u << MOST_THREADS) - 1);
        if (loop % 2)
            let_workers_fall_asleep();
    }
    midge_pool_free(pool);
}

static void a_pool_ends_before_its_workers_have_started(void **state) {
    (void)state;
    for (int trial = 0; trial < 50; trial++)
        midge_pool_free(pool_of(MOST_THREADS));
    midge_pool_free(NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_task_runs_once),
        cmocka_unit_test(every_worker_joins_in_even_after_sleeping),
        cmocka_unit_test(a_pool_ends_before_its_workers_have_started),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
