// midge compare: runs two ways of computing a model on each input, and shows where they differ.

#include "commands/commands.h"
#include "compare/findings.h"
#include "compile/folder.h"
#include "paths.h"
#include "progress.h"
#include "protection.h"

typedef struct {
    comparison measured;
    path_list files;
    json_t *inputs;   // Those of the first run, for --json.
    bool should_stop; // A run failed in a way that would repeat for every other file.
} compare_job;

static cli_status compare_files(compare_job *job, char *const *paths, size_t count) {
    comparison *measured = &job->measured;
    session_pair *pair = &measured->ordinary;
    const cli_status fed = session_pair_feed(pair, paths, count);
    job->should_stop = fed != CLI_FAILED || pair->cannot_run;
    CLI_TRY(fed);
    if (measured->runs == 0)
        CLI_TRY(session_check_options(pair->leader));
    CLI_TRY(comparison_add_run(measured));
    job->should_stop = false;
    if (measured->runs > 1)
        return CLI_OK;
    progress_hide();
    if (measured->options->json) {
        session_note_assumptions(pair->leader);
        job->inputs = session_inputs_json(pair->leader);
    } else {
        findings_print_heading(measured);
    }
    return CLI_OK;
}

// A file that cannot be read is reported, and the rest go on.
static cli_status compare_all_files(compare_job *job) {
    const cli_options *options = job->measured.options;
    path_list *files = &job->files;
    cli_status status = paths_gather(options->inputs, options->input_count, files);
    for (size_t i = 0; i < files->count; i++)
        protection_add(files->paths[i]);
    if (!session_are_separate_runs(&job->measured.ordinary.sides[0], files->paths, files->count))
        return status ? status : compare_files(job, files->paths, files->count);
    for (size_t i = 0; i < files->count && !job->should_stop; i++) {
        if (files->count > 1)
            progress_show(i, files->count);
        const cli_status outcome = compare_files(job, &files->paths[i], 1);
        status = MIDGE_MAX(status, outcome);
    }
    progress_hide();
    return status;
}

static cli_status compare(const cli_options *options, compare_job *job) {
    comparison *measured = &job->measured;
    CLI_TRY(comparison_open(options, measured));
    const cli_status status = compare_all_files(job);
    if (job->should_stop || measured->runs == 0)
        return status;
    comparison_judge(measured);
    if (options->json)
        json_print(findings_json(measured, json_incref(job->inputs)));
    else
        findings_print(measured);
    if (options->output)
        CLI_TRY(folder_write_file(options->output, findings_write_page, measured));
    return comparison_first(measured) ? CLI_DIFFERENT : status;
}

cli_status command_compare(const cli_options *options) {
    if (options->top && !options->against)
        return fail_usage("--top is for the ranking of layers, which needs --against");
    compare_job job = {0};
    const cli_status status = compare(options, &job);
    json_decref(job.inputs);
    paths_free(&job.files);
    comparison_close(&job.measured);
    return status;
}
