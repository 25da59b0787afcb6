// midge bench: a model's latency, and each layer's share of it.

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/shape.h"
#include "commands/commands.h"
#include "compile/folder.h"
#include "delegate.h"
#include "input/input_layers.h"
#include "language/language.h"
#include "open_model.h"
#include "profile/layers.h"
#include "profile/operator_totals.h"
#include "profile/signatures.h"
#include "profile/trace.h"
#include "text.h"

typedef struct {
    const cli_options *options;
    cli_session session;
    input_layers given;
    latency times; // `times.runs` is 0 with --dry_run.
    profile layers;
    operator_totals totals;
    double memory_at_start; // These three are the process's peak resident memory so far, in MiB.
    double memory_after_load;
    double memory_at_end;
} bench_job;

// Text --------------------------------------------------------------------------------------------

static void print_layers(const bench_job *job) {
    printf("\n%5s  %-23s  %-20s  %-9s  %-26s  %9s  %6s\n", "node", "operator", "output", "back end",
           "kernel", "ms", "share");
    for (uint32_t i = 0; i < layer_count(&job->session); i++) {
        const layer row = layer_at(&job->session, i);
        const node_time *time = &job->layers.nodes[i];
        printf("%5u  ", i);
        text_print_padded(row.name, 23);
        printf("  %-20s  ", midge_shape_text(&row.output.shape).text);
        text_print_padded(row.backend, 9);
        printf("  %-26s  %9.4f  %5.1f%%\n", time->kernel ? time->kernel : "-", time->mean,
               100 * time->share);
    }
}

static void print_totals(const operator_totals *totals) {
    printf("\n%5s  %-28s  %-19s  %9s  %6s\n", "nodes", "operator", "back end", "ms", "share");
    for (const operator_total *row = totals->rows; row < totals->rows + totals->count; row++) {
        printf("%5zu  ", row->count);
        text_print_padded(row->name, 28);
        printf("  ");
        const bool is_left_to_reference = row->is_reference && !strcmp(row->backend, "cpu");
        text_print_padded(is_left_to_reference ? "cpu, reference step" : row->backend, 19);
        printf("  %9.4f  %5.1f%%\n", row->cost, 100 * row->share);
    }
}

static void print_latency(const latency *times, uint32_t threads) {
    printf("first run  %.4g ms\n", times->first);
    printf("latency    %.4g ms, the median of %u run%s on %u thread%s\n", times->median,
           times->runs, text_plural(times->runs), threads, text_plural(threads));
    printf("           min %.4g, mean %.4g, 90th percentile %.4g, max %.4g\n", times->min,
           times->mean, times->p90, times->max);
}

// Scripts that were written for benchmark_model look for these lines.
static void print_benchmark_lines(const bench_job *job) {
    printf("\nInference timings in us: Init: %.0f, First inference: %.0f, Warmup (avg): %.1f, "
           "Inference (avg): %.1f\n",
           1e3 * milliseconds(job->session.load_nanoseconds), 1e3 * job->times.first,
           1e3 * job->times.warmup, 1e3 * job->times.mean);
    printf("Memory footprint delta from the start of the tool (MB): init=%.3f overall=%.3f\n",
           job->memory_after_load - job->memory_at_start,
           job->memory_at_end - job->memory_at_start);
}

static void print_report(const bench_job *job) {
    const cli_options *options = job->options;
    session_print_inputs(&job->session);
    if (job->times.runs) {
        print_layers(job);
        print_totals(&job->totals);
        costly_operators_print(&job->totals);
    }
    printf("\nload       %.4g ms\n", milliseconds(job->session.load_nanoseconds));
    if (job->times.runs)
        print_latency(&job->times, options->interpreter.threads);
    if (options->benchmark.report_peak_memory_footprint)
        printf("memory     %.4g MiB at most, for the whole process\n", job->memory_at_end);
    if (options->benchmark.graph)
        print_benchmark_lines(job);
}

// For programs ------------------------------------------------------------------------------------

static json_t *layers_json(const bench_job *job) {
    json_t *list = json_array();
    for (uint32_t i = 0; job->times.runs && i < layer_count(&job->session); i++) {
        const layer row = layer_at(&job->session, i);
        const node_time *time = &job->layers.nodes[i];
        json_array_append_new(list, json_pack("{s:I, s:o, s:o, s:o, s:s?, s:f, s:f, s:I}", "node",
                                              (json_int_t)i, "operator", json_from_text(row.name),
                                              "shape", json_from_shape(&row.output.shape),
                                              "backend", json_from_text(row.backend), "kernel",
                                              time->kernel, "ms", time->mean, "share", time->share,
                                              "macs", (json_int_t)row.macs));
    }
    return list;
}

static json_t *totals_json(const operator_totals *totals) {
    json_t *list = json_array();
    for (size_t i = 0; i < totals->count; i++) {
        const operator_total *row = &totals->rows[i];
        json_array_append_new(
            list, json_pack("{s:o, s:o, s:b, s:I, s:f, s:f, s:I}", "operator",
                            json_from_text(row->name), "backend", json_from_text(row->backend),
                            "reference", row->is_reference, "count", (json_int_t)row->count, "ms",
                            row->cost, "share", row->share, "macs", (json_int_t)row->macs));
    }
    return list;
}

static json_t *report_json(const bench_job *job) {
    const latency *times = &job->times;
    session_note_assumptions(&job->session);
    json_t *report = json_object();
    json_object_set_new(report, "model", json_from_text(job->options->model));
    json_object_set_new(report, "inputs", session_inputs_json(&job->session));
    json_object_set_new(report, "threads", json_integer(job->options->interpreter.threads));
    json_object_set_new(report, "runs", json_integer(times->runs));
    json_object_set_new(report, "load_ms", json_real(milliseconds(job->session.load_nanoseconds)));
    json_object_set_new(report, "peak_memory_mib", json_real(job->memory_at_end));
    json_object_set_new(report, "first_run_ms",
                        times->runs ? json_real(times->first) : json_null());
    json_object_set_new(report, "latency_ms",
                        times->runs ? json_pack("{s:f, s:f, s:f, s:f, s:f}", "min", times->min,
                                                "median", times->median, "mean", times->mean, "p90",
                                                times->p90, "max", times->max)
                                    : json_null());
    json_object_set_new(report, "layers", layers_json(job));
    json_object_set_new(report, "operators", totals_json(&job->totals));
    json_object_set_new(report, "costly_reference", costly_operators_json(&job->totals));
    return report;
}

static void write_trace(FILE *stream, const void *subject) {
    const bench_job *job = subject;
    json_write(stream, trace_json(&job->session, &job->layers));
}

static void write_csv(FILE *stream, const void *subject) {
    const bench_job *job = subject;
    fputs("node,operator,output,shape,backend,kernel,ms,share,macs\n", stream);
    for (uint32_t i = 0; job->times.runs && i < layer_count(&job->session); i++) {
        const layer row = layer_at(&job->session, i);
        const node_time *time = &job->layers.nodes[i];
        fprintf(stream, "%u,", i);
        text_print_csv(stream, row.name);
        fputc(',', stream);
        text_print_csv(stream, row.output.name ? row.output.name : "");
        fprintf(stream, ",\"%s\",", midge_shape_text(&row.output.shape).text);
        text_print_csv(stream, row.backend);
        fprintf(stream, ",%s,%.6g,%.6g,%" PRIu64 "\n", time->kernel ? time->kernel : "", time->mean,
                time->share, row.macs);
    }
}

// The command -------------------------------------------------------------------------------------

static cli_status load(bench_job *job) {
    const cli_options *options = job->options;
    cli_session *session = &job->session;
    CLI_TRY(session_open(options, session));
    CLI_TRY(session_choose_operands(session));
    CLI_TRY(input_layers_read(session, &job->given));
    CLI_TRY(session_feed(session));
    input_layers_fill(session, &job->given);
    return session_check_options(session);
}

static cli_status check_flags(const cli_options *options) {
    const char *mode = options->benchmark.op_profiling_output_mode;
    const char *csv_file = options->benchmark.profiling_output_csv_file;
    if (mode && strcmp(mode, "stdout") != 0 && strcmp(mode, "csv") != 0)
        return fail_usage("--op_profiling_output_mode takes stdout or csv, not \"%s\"", mode);
    if (options->trace && csv_file && !strcmp(options->trace, csv_file))
        return fail_usage("the trace and the layers cannot both be written to %s", csv_file);
    return CLI_OK;
}

static cli_status list_signatures(bench_job *job) {
    CLI_TRY(session_open(job->options, &job->session));
    const midge_file file = job->session.entry.subgraph.file;
    if (job->options->json)
        json_print(json_pack("{s:o, s:o}", "model", json_from_text(job->options->model),
                             "signatures", signatures_json(file)));
    else
        signatures_print(file);
    return CLI_OK;
}

static cli_status check_delegation(const cli_session *session) {
    const cli_options *options = session->options;
    if (!options->benchmark.require_full_delegation || !options->delegate)
        return CLI_OK;
    for (uint32_t node = 0; node < layer_count(session); node++) {
        const layer row = layer_at(session, node);
        if (!row.is_folded && !delegate_has_node(session, node))
            return fail("--require_full_delegation: the delegate does not run node %u, %s", node,
                        row.name);
    }
    return CLI_OK;
}

static cli_status bench(bench_job *job) {
    const cli_options *options = job->options;
    CLI_TRY(check_flags(options));
    if (options->benchmark.list_signatures)
        return list_signatures(job);
    job->memory_at_start = timing_peak_memory();
    CLI_TRY(load(job));
    job->memory_after_load = timing_peak_memory();
    if (!options->benchmark.dry_run) {
        CLI_TRY(timing_measure_latency(&job->session, &job->times));
        CLI_TRY(timing_measure_profile(&job->session, job->times.runs, &job->layers));
        job->totals = total_operators(&job->session, &job->layers);
    }
    job->memory_at_end = timing_peak_memory();
    CLI_TRY(check_delegation(&job->session));

    if (options->trace)
        CLI_TRY(folder_write_file(options->trace, write_trace, job));
    if (options->benchmark.profiling_output_csv_file)
        CLI_TRY(folder_write_file(options->benchmark.profiling_output_csv_file, write_csv, job));
    if (options->json)
        json_print(report_json(job));
    else
        print_report(job);
    return CLI_OK;
}

cli_status command_bench(const cli_options *options) {
    if (options->prefill || options->decode ||
        (!options->interpreter.signature && is_language_container(options->model)))
        return language_bench(options);
    bench_job job = {.options = options};
    const cli_status status = bench(&job);
    free(job.totals.rows);
    timing_free_profile(&job.layers);
    session_close(&job.session);
    input_layers_free(&job.given);
    return status;
}
