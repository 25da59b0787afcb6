// midge bench. Latency and the profile come from separate runs, since reading the clock after every
// step would slow a small model.

#include <stdlib.h>

#include "base/shape.h"
#include "commands.h"
#include "runtime/inspect.h"
#include "session.h"
#include "text.h"

enum { MIN_RUNS = 5, DEFAULT_NANOSECONDS = 1000000000 };

typedef struct {
    const char *kernel; // That of its last step. NULL if it has no steps, as a RESHAPE may not.
    uint64_t nanoseconds;
} node_profile;

typedef struct {
    const cli_options *options;
    cli_session session;
    uint64_t first_nanoseconds;

    uint64_t *samples; // In nanoseconds, sorted.
    uint32_t runs;
    uint64_t total_nanoseconds;

    node_profile *profile; // Summed over as many runs again.
    uint64_t profiled_nanoseconds;
} bench_job;

// Measuring ---------------------------------------------------------------------------------------

static cli_status time_invoke(const cli_session *session, uint64_t *nanoseconds) {
    const uint64_t start = midge_os_now();
    const cli_status status = session_invoke(session);
    *nanoseconds = midge_os_now() - start;
    return status;
}

static int ascending(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static cli_status measure_latency(bench_job *job) {
    CLI_TRY(time_invoke(&job->session, &job->first_nanoseconds));
    for (uint32_t i = 0; i < job->options->warmup; i++)
        CLI_TRY(session_invoke(&job->session));

    const uint32_t asked = job->options->runs;
    const uint32_t least = asked ? asked : MIN_RUNS;
    const uint32_t most = asked ? asked : MAX_RUNS;
    job->samples = allocate(most, sizeof *job->samples);
    do {
        CLI_TRY(time_invoke(&job->session, &job->samples[job->runs]));
        job->total_nanoseconds += job->samples[job->runs++];
    } while (job->runs < least ||
             (job->runs < most && job->total_nanoseconds < DEFAULT_NANOSECONDS));
    qsort(job->samples, job->runs, sizeof *job->samples, ascending);
    return CLI_OK;
}

static uint64_t read_clock(void *profile) {
    (void)profile;
    return midge_os_now();
}

static void add_step(void *profile, int32_t node, const char *kernel, uint64_t nanoseconds) {
    node_profile *own = (node_profile *)profile + node;
    *own = (node_profile){kernel, own->nanoseconds + nanoseconds};
}

static cli_status measure_layers(bench_job *job) {
    const uint32_t count = job->session.entry.subgraph.nodes.count;
    job->profile = allocate(count, sizeof *job->profile);
    const midge_profiler profiler = {read_clock, add_step, job->profile};
    midge_error error;
    for (uint32_t run = 0; run < job->runs; run++) {
        if (midge_invoke_profiled(job->session.interpreter, &profiler, &error))
            return fail_with(&error);
    }
    for (uint32_t node = 0; node < count; node++)
        job->profiled_nanoseconds += job->profile[node].nanoseconds;
    return CLI_OK;
}

// Results -----------------------------------------------------------------------------------------

typedef struct {
    double min;
    double median;
    double mean;
    double p90;
    double max;
} latency;

typedef struct {
    const char *name;
    const char *backend;
    const char *kernel; // NULL if the node needs no work of its own.
    midge_shape shape;  // Of its first output.
    double milliseconds;
    double share;
} layer;

static double milliseconds(uint64_t nanoseconds) {
    return (double)nanoseconds / 1e6;
}

// By nearest rank, so that it is a time that was measured.
static double percentile(const bench_job *job, size_t percent) {
    return milliseconds(job->samples[midge_divide_up(job->runs * percent, 100) - 1]);
}

static latency latency_of(const bench_job *job) {
    return (latency){
        .min = milliseconds(job->samples[0]),
        .median = percentile(job, 50),
        .mean = milliseconds(job->total_nanoseconds) / job->runs,
        .p90 = percentile(job, 90),
        .max = percentile(job, 100),
    };
}

static layer layer_at(const bench_job *job, uint32_t index) {
    const cli_session *session = &job->session;
    const midge_file_node node = midge_file_node_at(&session->entry.subgraph, index);
    const int32_t output = node.outputs.count ? midge_vector_int32(node.outputs, 0) : -1;
    const node_profile *profile = &job->profile[index];
    return (layer){
        .name =
            midge_opcode_name(midge_file_opcode(session->entry.subgraph.file, node.opcode_index)),
        .backend = midge_node_backend(session->interpreter, index),
        .kernel = profile->kernel,
        .shape = midge_tensor_at(session->interpreter, output).shape,
        .milliseconds = milliseconds(profile->nanoseconds) / job->runs,
        .share = (double)profile->nanoseconds / (double)MIDGE_MAX(job->profiled_nanoseconds, 1),
    };
}

static void print_report(const bench_job *job) {
    session_print_inputs(&job->session);
    printf("\n%5s  %-23s  %-20s  %-9s  %-26s  %9s  %6s\n", "node", "operator", "output", "back end",
           "kernel", "ms", "share");
    for (uint32_t i = 0; i < job->session.entry.subgraph.nodes.count; i++) {
        const layer row = layer_at(job, i);
        printf("%5u  ", i);
        text_print_padded(row.name, 23);
        printf("  %-20s  %-9s  %-26s  %9.4f  %5.1f%%\n", midge_shape_text(&row.shape).text,
               row.backend, row.kernel ? row.kernel : "-", row.milliseconds, 100 * row.share);
    }

    const latency times = latency_of(job);
    const uint32_t threads = job->options->interpreter.threads;
    printf("\nload       %.4g ms\n", milliseconds(job->session.load_nanoseconds));
    printf("first run  %.4g ms\n", milliseconds(job->first_nanoseconds));
    printf("latency    %.4g ms, the median of %u run%s on %u thread%s\n", times.median, job->runs,
           text_plural(job->runs), threads, text_plural(threads));
    printf("           min %.4g, mean %.4g, 90th percentile %.4g, max %.4g\n", times.min,
           times.mean, times.p90, times.max);
}

static json_t *layers_json(const bench_job *job) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < job->session.entry.subgraph.nodes.count; i++) {
        const layer row = layer_at(job, i);
        json_array_append_new(list, json_pack("{s:I, s:o, s:o, s:s, s:s?, s:f, s:f}", "node",
                                              (json_int_t)i, "operator", json_from_text(row.name),
                                              "shape", json_from_shape(&row.shape), "backend",
                                              row.backend, "kernel", row.kernel, "ms",
                                              row.milliseconds, "share", row.share));
    }
    return list;
}

static json_t *report_json(const bench_job *job) {
    const latency times = latency_of(job);
    json_t *report = json_object();
    json_object_set_new(report, "model", json_from_text(job->options->model));
    json_object_set_new(report, "inputs", session_inputs_json(&job->session));
    json_object_set_new(report, "threads", json_integer(job->options->interpreter.threads));
    json_object_set_new(report, "runs", json_integer(job->runs));
    json_object_set_new(report, "load_ms", json_real(milliseconds(job->session.load_nanoseconds)));
    json_object_set_new(report, "first_run_ms", json_real(milliseconds(job->first_nanoseconds)));
    json_object_set_new(report, "latency_ms",
                        json_pack("{s:f, s:f, s:f, s:f, s:f}", "min", times.min, "median",
                                  times.median, "mean", times.mean, "p90", times.p90, "max",
                                  times.max));
    json_object_set_new(report, "layers", layers_json(job));
    return report;
}

// The command -------------------------------------------------------------------------------------

static cli_status bench(bench_job *job) {
    CLI_TRY(session_start(job->options, &job->session));
    CLI_TRY(measure_latency(job));
    CLI_TRY(measure_layers(job));
    if (job->options->json)
        json_print(report_json(job));
    else
        print_report(job);
    return CLI_OK;
}

cli_status command_bench(const cli_options *options) {
    bench_job job = {.options = options};
    const cli_status status = bench(&job);
    free(job.profile);
    free(job.samples);
    session_close(&job.session);
    return status;
}
