// midge report: gathers what the page shows.

#include <stdlib.h>
#include <string.h>

#include "commands/commands.h"
#include "compile/firmware.h"
#include "compile/folder.h"
#include "profile/page.h"
#include "text.h"

typedef struct {
    cli_options options;
    cli_session session;
    profile measured;
    page_facts facts;
} report_job;

// Measuring ---------------------------------------------------------------------------------------

static cli_status measure_here(report_job *job) {
    midge_error error;
    CLI_TRY(session_start(&job->options, &job->session));
    CLI_TRY(timing_measure_latency(&job->session, &job->facts.times));
    CLI_TRY(timing_measure_profile(&job->session, job->facts.times.runs, &job->measured));
    return midge_interpreter_arena(job->session.interpreter, &job->facts.arena, &error)
               ? fail_with(&error)
               : CLI_OK;
}

// Plans for the microcontroller. The plan is also run once on this machine, to learn the name of
// each node's kernel.
static cli_status plan_for_target(report_job *job) {
    cli_options *options = &job->options;
    page_facts *facts = &job->facts;
    CLI_TRY(session_open(options, &job->session));
    midge_model *model = job->session.model;
    midge_error error;
    if (firmware_fit(options, model, MIDGE_MODE_COMPILED, &facts->compiled, &error) ||
        firmware_fit(options, model, MIDGE_MODE_INTERPRETER, &facts->interpreted, &error) ||
        midge_firmware_arena(model, &facts->compiled.options, &facts->arena, &error))
        return fail_with(&error);
    options->interpreter = facts->compiled.options;
    CLI_TRY(session_choose_operands(&job->session));
    CLI_TRY(session_feed(&job->session));
    for (uint32_t i = 0; i < job->session.input_count; i++) {
        if (input_is_resized(&job->session.inputs[i]))
            return fail("%s would resize an input, but firmware has the model's own shapes",
                        job->session.paths[i]);
    }
    return timing_measure_profile(&job->session, 1, &job->measured);
}

// Summing up --------------------------------------------------------------------------------------

static void list_layers(const profile *measured, page_facts *facts) {
    facts->layer_count = layer_count(facts->session);
    facts->layers = allocate(facts->layer_count, sizeof *facts->layers);
    for (uint32_t node = 0; node < facts->layer_count; node++) {
        const node_time time = measured->nodes[node];
        facts->layers[node] = (page_layer){layer_at(facts->session, node), time, time.share};
        facts->macs += facts->layers[node].facts.macs;
    }
    for (uint32_t node = 0; facts->target && node < facts->layer_count; node++)
        facts->layers[node].share =
            (double)facts->layers[node].facts.macs / (double)MIDGE_MAX(facts->macs, 1);
}

// Returns an operator's index in `totals`, or `total_count` if it is not there.
static size_t find_total(const page_facts *facts, const char *name) {
    size_t rank = 0;
    while (rank < facts->total_count && strcmp(facts->totals[rank].name, name) != 0)
        rank++;
    return rank;
}

static int costliest_first(const void *left, const void *right) {
    const operator_total *a = left;
    const operator_total *b = right;
    return a->share != b->share ? (a->share < b->share ? 1 : -1) : strcmp(a->name, b->name);
}

static void rank_operators(page_facts *facts) {
    page_layer *end = facts->layers + facts->layer_count;
    facts->totals = allocate(facts->layer_count, sizeof *facts->totals);
    for (const page_layer *row = facts->layers; row < end; row++) {
        const size_t rank = find_total(facts, row->facts.name);
        operator_total *total = &facts->totals[rank];
        *total = (operator_total){row->facts.name, total->nodes + 1, total->share + row->share};
        facts->total_count = MIDGE_MAX(facts->total_count, rank + 1);
    }
    qsort(facts->totals, facts->total_count, sizeof *facts->totals, costliest_first);
    for (page_layer *row = facts->layers; row < end; row++)
        row->rank = find_total(facts, row->facts.name);
}

// The command -------------------------------------------------------------------------------------

static cli_status report(report_job *job) {
    const cli_options *options = &job->options;
    CLI_TRY(options->target ? plan_for_target(job) : measure_here(job));
    list_layers(&job->measured, &job->facts);
    rank_operators(&job->facts);
    job->facts.peak = peak_find(&job->facts.arena);
    CLI_TRY(folder_write_file(options->output, page_write, &job->facts));
    printf("Wrote ");
    text_print(stdout, options->output);
    putchar('\n');
    return firmware_check_ram(options, &job->facts.compiled);
}

cli_status command_report(const cli_options *options) {
    if (!options->output)
        return fail_usage("report needs a file to write: give it with -o report.html");
    CLI_TRY(firmware_check_options(options));
    report_job job = {*options, .facts = {.session = &job.session, .target = options->target}};
    const cli_status status = report(&job);
    free(job.facts.layers);
    free(job.facts.totals);
    midge_arena_free(&job.facts.arena);
    timing_free_profile(&job.measured);
    session_close(&job.session);
    return status;
}
