#include "runtime/heap/thread_choice.h"

enum {
    // A run that could take longer than this on one thread always uses them all. So a comparison
    // never delays a run by more.
    LONGEST_RUN_ALONE_NANOSECONDS = 1000000,
    RUNS_EACH_WAY = 8, // Enough for a worker to wake, and for the caches to fill.
    RUNS_BETWEEN_COMPARISONS = 1000,
};

void midge_record_run_time(midge_thread_choice *choice, uint32_t threads, uint64_t nanoseconds) {
    if (choice->runs_alone && nanoseconds > LONGEST_RUN_ALONE_NANOSECONDS) {
        *choice = (midge_thread_choice){0};
        return;
    }
    uint64_t *shortest = &choice->shortest_run[choice->runs_alone];
    if (choice->runs % RUNS_EACH_WAY == 0 || nanoseconds < *shortest)
        *shortest = nanoseconds;

    choice->runs++;
    if (choice->runs == RUNS_EACH_WAY) {
        if (choice->runs_alone || *shortest <= LONGEST_RUN_ALONE_NANOSECONDS / threads)
            choice->runs_alone = !choice->runs_alone;
        else
            choice->runs = 0;
    } else if (choice->runs == 2 * RUNS_EACH_WAY) {
        choice->runs_alone = choice->shortest_run[true] <= choice->shortest_run[false];
    } else if (choice->runs == RUNS_BETWEEN_COMPARISONS) {
        choice->runs = 0;
    }
}
