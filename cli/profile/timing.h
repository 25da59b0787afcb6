// Timing a model. Latency and the profile come from separate runs, since reading the clock after
// every step would slow a small model.

#ifndef MIDGE_CLI_PROFILE_TIMING_H
#define MIDGE_CLI_PROFILE_TIMING_H

#include "session.h"

// Times in this file are in milliseconds, except in timed_step.
typedef struct latency {
    double first;
    double warmup; // The mean of the warm-up runs, including the first run.
    double min;
    double median;
    double mean;
    double p90;
    double max;
    uint32_t runs;
} latency;

// Runs as often as the options say.
cli_status timing_measure_latency(const cli_session *session, latency *result);

// Sorts the samples, and returns their median.
double timing_sort_for_median(double *samples, size_t count);

// The most memory that the process has had resident so far, in MiB.
double timing_peak_memory(void);

typedef struct node_time {
    const char *kernel; // Its last step's kernel. NULL if it has no steps, as a RESHAPE may not.
    double mean;
    double share; // From 0 to 1.
} node_time;

// In nanoseconds.
typedef struct timed_step {
    uint32_t run;
    uint32_t node;
    const char *kernel;
    uint64_t start;
    uint64_t duration;
} timed_step;

typedef struct profile {
    node_time *nodes;
    timed_step *steps; // Those of the first runs, if the options ask for a trace.
    size_t step_count;
} profile;

// Call timing_free_profile even if it fails.
cli_status timing_measure_profile(const cli_session *session, uint32_t runs, profile *result);
void timing_free_profile(profile *result);

static inline double milliseconds(uint64_t nanoseconds) {
    return (double)nanoseconds / 1e6;
}

#endif
