// The thread pool. A fault here often shows as a hang, which CTest's time limit ends.

#define _POSIX_C_SOURCE 200809L

#include "unit.h"

#include <fenv.h>
#include <float.h>
#include <stdatomic.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <time.h>
#endif

#ifdef __x86_64__
#include <xmmintrin.h>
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
    float quotients[MOST_THREADS][2];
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

// The first quotient shows the rounding mode, and the second whether subnormals are flushed.
static void divide(float quotients[2]) {
    const volatile float dividends[] = {1.0f, FLT_MIN};
    for (size_t i = 0; i < 2; i++)
        quotients[i] = dividends[i] / 3.0f;
}

static void meet_and_divide(const void *job, uint32_t task, uint32_t worker) {
    meet(job, task, worker);
    divide((*(record *const *)job)->quotients[worker]);
}

static void mark_task(const void *job, uint32_t task, uint32_t worker) {
    (void)worker;
    (*(uint8_t *const *)job)[task]++;
}

// The pool counts tasks in 16 bits.
static void a_long_loop_runs_each_task_once(void **state) {
    (void)state;
    static uint8_t runs[3 * UINT16_MAX + 2];
    const uint32_t counts[] = {UINT16_MAX, UINT16_MAX + 1, sizeof runs - 1};
    midge_parallel *pool;
    assert_int_equal(midge_pool_create(3, &pool, NULL), MIDGE_OK);
    for (size_t i = 0; i < MIDGE_COUNT(counts); i++) {
        uint8_t *job = memset(runs, 0, sizeof runs);
        midge_parallel_for(pool, mark_task, &job, counts[i]);
        for (uint32_t task = 0; task < sizeof runs; task++)
            assert_int_equal(runs[task], task < counts[i]);
    }
    midge_pool_free(pool);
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

// Returns false where this test does not know how.
static bool flush_subnormals(void) {
#if defined(__x86_64__)
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)1 << 24));
#elif defined(__ARM_FP)
    __asm__ volatile("vmsr fpscr, %0" : : "r"(1 << 24));
#else
    return false;
#endif
    return true;
}

static void workers_round_and_flush_as_the_caller_does(void **state) {
    (void)state;
    midge_parallel *pool = pool_of(MOST_THREADS);
    float usual[2];
    divide(usual);
    for (int loop = 0; loop < 8; loop++) {
        const bool flushes = loop & 1 && flush_subnormals(), rounds_down = loop & 2;
        fesetround(rounds_down ? FE_DOWNWARD : FE_TONEAREST);
        record seen = {.threads = MOST_THREADS}, *job = &seen;
        midge_parallel_for(pool, meet_and_divide, &job, MOST_THREADS);
        fesetenv(FE_DFL_ENV);
        for (size_t worker = 0; worker < MOST_THREADS; worker++) {
            assert_int_equal(seen.quotients[worker][0] < usual[0], rounds_down);
            assert_int_equal(seen.quotients[worker][1] == 0.0f, flushes);
        }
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
        cmocka_unit_test(a_long_loop_runs_each_task_once),
        cmocka_unit_test(every_task_runs_once),
        cmocka_unit_test(every_worker_joins_in_even_after_sleeping),
        cmocka_unit_test(workers_round_and_flush_as_the_caller_does),
        cmocka_unit_test(a_pool_ends_before_its_workers_have_started),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
