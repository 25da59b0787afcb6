// The choice between one thread and all, on made-up times.

#include "unit.h"

#include "runtime/heap/thread_choice.h"

enum { MICROSECOND = 1000, RUNS = 5000 };

// Returns how many of the runs were on one thread.
static int simulate(midge_thread_choice *choice, uint32_t threads, uint64_t microseconds_alone,
                    uint64_t microseconds_shared) {
    int alone = 0;
    for (int run = 0; run < RUNS; run++) {
        const uint64_t usual = choice->runs_alone ? microseconds_alone : microseconds_shared;
        const uint64_t interruption = run % 3 ? 0 : 200;
        alone += choice->runs_alone;
        midge_record_run_time(choice, threads, (usual + interruption) * MICROSECOND);
    }
    return alone;
}

static void the_faster_way_gets_all_but_a_hundredth_of_the_runs(void **state) {
    (void)state;
    assert_in_range(simulate(&(midge_thread_choice){0}, 2, 10, 22), RUNS - RUNS / 100, RUNS);
    assert_in_range(simulate(&(midge_thread_choice){0}, 2, 100, 60), 0, RUNS / 100);
}

static void the_choice_follows_a_change_in_the_machine(void **state) {
    (void)state;
    midge_thread_choice choice = {0};
    simulate(&choice, 2, 40, 70);
    assert_true(choice.runs_alone);
    simulate(&choice, 2, 40, 25);
    assert_false(choice.runs_alone);
    simulate(&choice, 2, 40, 70);
    assert_true(choice.runs_alone);
}

static void a_long_run_is_never_tried_on_one_thread(void **state) {
    (void)state;
    assert_int_equal(simulate(&(midge_thread_choice){0}, 2, 1100, 600), 0);
    assert_int_equal(simulate(&(midge_thread_choice){0}, 16, 1100, 80), 0);
}

static void a_run_that_grows_long_gets_the_threads_at_once(void **state) {
    (void)state;
    midge_thread_choice choice = {0};
    simulate(&choice, 2, 10, 22);
    assert_int_equal(simulate(&choice, 2, 50000, 26000), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_faster_way_gets_all_but_a_hundredth_of_the_runs),
        cmocka_unit_test(the_choice_follows_a_change_in_the_machine),
        cmocka_unit_test(a_long_run_is_never_tried_on_one_thread),
        cmocka_unit_test(a_run_that_grows_long_gets_the_threads_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
