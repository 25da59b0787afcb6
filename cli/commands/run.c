// midge run: invokes the model for each file, or each window of a sound, and prints the results.

#include <stdlib.h>

#include "commands/commands.h"
#include "compile/folder.h"
#include "paths.h"
#include "progress.h"
#include "protection.h"
#include "results/draw.h"
#include "results/results.h"
#include "results/save.h"
#include "text.h"

typedef struct {
    const cli_options *options;
    cli_session session;
    reading meaning;
    path_list files;
    size_t runs;      // So far.
    bool is_series;   // There are several runs, so each needs its own name for what it writes.
    bool should_stop; // A run failed in a way that would repeat for every other file.
} run_job;

// Returns the path that this run writes for an option such as --draw, or NULL if the option was not
// given. In a series, `asked` is a folder. The caller frees the result.
static char *destination(const run_job *job, const char *asked, const char *extension) {
    if (!asked || !job->is_series)
        return asked ? text_copy(asked) : NULL;
    const char *name = paths_last_name(job->session.paths[0]);
    return paths_join(asked, save_name(job->runs, name, extension).text);
}

static cli_status draw(const run_job *job, const char *path) {
    const answer *shown = reading_to_draw(&job->meaning);
    const picture *canvas = &shown->image;
    if (shown->kind != ANSWER_PICTURE) {
        const cli_input *input = session_find_input(&job->session, INPUT_IMAGE);
        if (!input)
            return fail_usage("--draw is for images, and no input is one");
        canvas = &input->image.source.upright;
        draw_answer(canvas, shown);
    }
    midge_error error;
    if (job->is_series && folder_make(job->options->draw, &error))
        return fail_with(&error);
    return folder_write_file(path, pixels_write_png, canvas);
}

static cli_status deliver(const run_job *job, const run_result *result) {
    if (result->saved_in)
        CLI_TRY(save_outputs(job->session.interpreter, result->saved_in));
    if (result->drawn_as)
        CLI_TRY(draw(job, result->drawn_as));
    progress_hide();
    if (job->options->json)
        results_print_json(result);
    else if (job->options->csv)
        results_print_csv(result);
    else
        results_print_text(result);
    if (flush_output())
        return CLI_FAILED;
    if (job->options->json || job->options->csv)
        session_note_assumptions(&job->session);
    return CLI_OK;
}

static cli_status run_once(run_job *job) {
    CLI_TRY(session_invoke(&job->session));
    char *saved_in = destination(job, job->options->output, "");
    char *drawn_as = destination(job, job->options->draw, ".png");
    const run_result result = {&job->session, &job->meaning, saved_in, drawn_as, job->runs++ == 0};
    cli_status status = reading_update(&job->session, &job->meaning);
    if (status == CLI_OK)
        status = deliver(job, &result);
    job->should_stop = status == CLI_FAILED;
    free(saved_in);
    free(drawn_as);
    return status;
}

static cli_status run_files(run_job *job, char *const *paths, size_t count) {
    cli_session *session = &job->session;
    CLI_TRY(session_choose_files(session, paths, count));
    CLI_TRY(session_feed(session));
    if (!job->is_series)
        CLI_TRY(session_check_options(session));
    job->is_series |= session_has_next_window(session);
    CLI_TRY(run_once(job));
    while (session_has_next_window(session)) {
        CLI_TRY(session_next_window(session));
        CLI_TRY(run_once(job));
    }
    return CLI_OK;
}

static cli_status run(run_job *job) {
    const cli_options *options = job->options;
    path_list *files = &job->files;
    CLI_TRY(session_open(options, &job->session));
    CLI_TRY(reading_open(&job->session, &job->meaning));
    cli_status status = paths_gather(options->inputs, options->input_count, files);
    for (size_t i = 0; i < files->count; i++)
        protection_add(files->paths[i]);
    if (!session_are_separate_runs(&job->session, files->paths, files->count))
        return status ? status : run_files(job, files->paths, files->count);

    job->is_series = files->count > 1 || files->has_folder;
    for (size_t i = 0; i < files->count && !job->should_stop && !job->session.cannot_run; i++) {
        if (job->is_series)
            progress_show(i, files->count);
        const cli_status outcome = run_files(job, &files->paths[i], 1);
        status = MIDGE_MAX(status, outcome);
    }
    progress_hide();
    return status;
}

cli_status command_run(const cli_options *options) {
    if (options->values &&
        (options->labels || options->top || options->draw || options->threshold >= 0))
        return fail_usage("--values shows no classes, so it cannot go with --labels, --top, "
                          "--threshold or --draw");
    run_job job = {.options = options};
    const cli_status status = run(&job);
    reading_close(&job.meaning);
    session_close(&job.session);
    paths_free(&job.files);
    return status;
}
