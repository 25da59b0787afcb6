// Decides whether a short run uses the worker threads.
//
// Passing data between two cores can take longer than the work that the second core saves. That
// depends on the machine, and on where the system has put the threads for now. So a program that
// runs briefly is timed both ways now and then, and keeps to the faster.

#ifndef MIDGE_RUNTIME_HEAP_THREAD_CHOICE_H
#define MIDGE_RUNTIME_HEAP_THREAD_CHOICE_H

#include "base/common.h"

// A zeroed one starts with the threads.
typedef struct midge_thread_choice {
    bool runs_alone;          // Whether the next run should use only the caller's thread.
    uint32_t runs;            // Since the latest comparison began.
    uint64_t shortest_run[2]; // In that comparison, in nanoseconds. The index is `runs_alone`.
} midge_thread_choice;

// Takes the time of a run that followed `runs_alone`, and sets that for the next run.
void midge_record_run_time(midge_thread_choice *choice, uint32_t threads, uint64_t nanoseconds);

#endif
