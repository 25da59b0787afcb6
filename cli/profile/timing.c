#include "profile/timing.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "base/sort.h"
#include "profile/layers.h"

enum { MIN_RUNS = 5, MAX_TRACED_RUNS = 10, MAX_TRACED_STEPS = 100000 };

double timing_peak_memory(void) {
#ifdef __APPLE__
    const double units_in_mebibyte = 1 << 20;
#else
    const double units_in_mebibyte = 1 << 10;
#endif
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) ? 0 : (double)usage.ru_maxrss / units_in_mebibyte;
}

// Latency -----------------------------------------------------------------------------------------

// Runs continue until both of these minimums are reached, or until --max_secs is up.
typedef struct {
    uint32_t runs;
    double seconds;
} quota;

static double seconds_since(uint64_t start) {
    return milliseconds(midge_os_now() - start) / 1e3;
}

static void wait_for_turn(const benchmark_flags *flags, uint64_t start, uint32_t runs_done) {
    const double seconds = flags->run_frequency > 0
                               ? runs_done / flags->run_frequency - seconds_since(start)
                               : flags->run_delay;
    if (seconds > 0)
        nanosleep(&(struct timespec){(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)}, NULL);
}

// Runs at least once. Stores each run's time in `samples`, and sets their `count` and `mean`.
static cli_status run_quota(const cli_session *session, quota least, double *samples,
                            uint32_t *count, double *mean) {
    const benchmark_flags *flags = &session->options->benchmark;
    const uint64_t start = midge_os_now();
    double sum = 0;
    for (*count = 0;; wait_for_turn(flags, start, *count)) {
        const uint64_t before = midge_os_now();
        CLI_TRY(session_invoke(session));
        sum += samples[(*count)++] = milliseconds(midge_os_now() - before);
        const double elapsed = seconds_since(start);
        if (*count == MAX_RUNS || (flags->max_secs > 0 && elapsed >= flags->max_secs) ||
            (*count >= least.runs && elapsed >= least.seconds))
            break;
    }
    *mean = sum / *count;
    return CLI_OK;
}

static int ascending(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return MIDGE_COMPARE(a, b);
}

// By nearest rank, so that it is a time that was measured.
static double percentile(const double *sorted, size_t count, size_t percent) {
    return sorted[midge_divide_up(count * percent, 100) - 1];
}

double timing_sort_for_median(double *samples, size_t count) {
    qsort(samples, count, sizeof *samples, ascending);
    return percentile(samples, count, 50);
}

static cli_status measure(const cli_session *session, double *samples, latency *result) {
    const cli_options *options = session->options;
    const quota warmup = {1 + options->warmup, options->benchmark.warmup_min_secs};
    CLI_TRY(run_quota(session, warmup, samples, &result->runs, &result->warmup));
    result->first = samples[0];

    const double seconds = options->benchmark.min_secs;
    const quota timed = options->runs ? (quota){options->runs, seconds}
                                      : (quota){MIN_RUNS, seconds >= 0 ? seconds : 1};
    CLI_TRY(run_quota(session, timed, samples, &result->runs, &result->mean));
    result->median = timing_sort_for_median(samples, result->runs);
    result->min = samples[0];
    result->p90 = percentile(samples, result->runs, 90);
    result->max = percentile(samples, result->runs, 100);
    return CLI_OK;
}

cli_status timing_measure_latency(const cli_session *session, latency *result) {
    double *samples = allocate(MAX_RUNS, sizeof *samples);
    const cli_status status = measure(session, samples, result);
    free(samples);
    return status;
}

// The profile -------------------------------------------------------------------------------------

typedef struct {
    profile *result;
    uint32_t run;
    uint32_t traced_runs;
} recording;

static uint64_t read_clock(void *user) {
    (void)user;
    return midge_os_now();
}

static void add_step(void *user, int32_t node, const char *kernel, uint64_t nanoseconds) {
    const recording *self = user;
    profile *result = self->result;
    result->nodes[node].kernel = kernel;
    result->nodes[node].mean += milliseconds(nanoseconds);
    if (self->run >= self->traced_runs || result->step_count == MAX_TRACED_STEPS)
        return;
    const timed_step step = {self->run, (uint32_t)node, kernel, midge_os_now() - nanoseconds,
                             nanoseconds};
    result->steps = make_room(result->steps, result->step_count, sizeof step);
    result->steps[result->step_count++] = step;
}

cli_status timing_measure_profile(const cli_session *session, uint32_t runs, profile *result) {
    const uint32_t count = layer_count(session);
    *result = (profile){allocate(count, sizeof *result->nodes)};
    recording tape = {result, 0, session->options->trace ? MAX_TRACED_RUNS : 0};
    const midge_profiler profiler = {read_clock, add_step, &tape};
    for (midge_error error; tape.run < runs; tape.run++) {
        if (midge_invoke_profiled(session->interpreter, &profiler, &error))
            return fail_with(&error);
    }
    double total = 0;
    for (uint32_t node = 0; node < count; node++)
        total += result->nodes[node].mean /= runs;
    for (uint32_t node = 0; node < count && total > 0; node++)
        result->nodes[node].share = result->nodes[node].mean / total;
    return CLI_OK;
}

void timing_free_profile(profile *result) {
    free(result->nodes);
    free(result->steps);
}
