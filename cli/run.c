// midge run: one invoke, and what came of it.

#include <stdlib.h>

#include "classes.h"
#include "commands.h"
#include "save.h"
#include "session.h"
#include "tensor.h"
#include "text.h"
#include "values.h"

enum { DEFAULT_TOP = 5 };

typedef struct {
    const cli_options *options;
    cli_session session;
    label_list labels;
    size_t top; // 0 if no classes are wanted.
} run_job;

static bool shows_classes(const run_job *job, const midge_tensor *output) {
    const size_t count = classes_count(output);
    return job->top && count && (!job->labels.count || job->labels.count == count);
}

static bool shows_values(const run_job *job, const midge_tensor *output) {
    return !shows_classes(job, output) && !job->options->output_directory &&
           midge_type_in(output->type, REAL_TYPES);
}

// Labels that are one line out give answers that look right and are wrong, so the count must match.
static cli_status check_classes(const run_job *job) {
    size_t most = 0;
    for (size_t i = 0; i < midge_output_count(job->session.interpreter); i++) {
        const midge_tensor output = midge_output(job->session.interpreter, i);
        if (shows_classes(job, &output))
            return CLI_OK;
        most = MIDGE_MAX(most, classes_count(&output));
    }
    if (most == 0)
        return fail("no output is a row of class scores: save the outputs with -o DIR");
    const size_t count = job->labels.count;
    return fail("%s has %zu label%s, but the model scores %zu class%s%s", job->options->labels,
                count, text_plural(count), most, most == 1 ? "" : "es",
                count + 1 == most ? ": it may need a first line for the background" : "");
}

static void print_output(const run_job *job, size_t position) {
    const midge_tensor output = midge_output(job->session.interpreter, position);
    tensor_print("output", position, &output);
    if (shows_classes(job, &output))
        classes_print(&output, &job->labels, job->top);
    if (shows_values(job, &output))
        values_print(&output);
    if (job->options->output_directory) {
        char *path = save_path(job->options->output_directory, position, output.name);
        printf("  saved as ");
        text_print(stdout, path);
        putchar('\n');
        free(path);
    }
}

static json_t *output_json(const run_job *job, size_t position) {
    const midge_tensor output = midge_output(job->session.interpreter, position);
    json_t *object = tensor_json(&output);
    if (shows_classes(job, &output))
        json_object_set_new(object, "top", classes_json(&output, &job->labels, job->top));
    if (shows_values(job, &output))
        json_object_set_new(object, "values", values_json(&output));
    if (job->options->output_directory) {
        char *path = save_path(job->options->output_directory, position, output.name);
        json_object_set_new(object, "file", json_from_text(path));
        free(path);
    }
    return object;
}

static void print_report(const run_job *job) {
    session_print_inputs(&job->session);
    for (size_t i = 0; i < midge_output_count(job->session.interpreter); i++)
        print_output(job, i);
}

static json_t *report_json(const run_job *job) {
    json_t *outputs = json_array();
    for (size_t i = 0; i < midge_output_count(job->session.interpreter); i++)
        json_array_append_new(outputs, output_json(job, i));
    return json_pack("{s:o, s:o, s:o}", "model", json_from_text(job->options->model), "inputs",
                     session_inputs_json(&job->session), "outputs", outputs);
}

static cli_status run(run_job *job) {
    const cli_options *options = job->options;
    CLI_TRY(session_open(options, INPUTS_REQUIRED, &job->session));
    if (options->labels)
        CLI_TRY(labels_read(options->labels, &job->labels));
    CLI_TRY(session_invoke(&job->session));
    if (job->top)
        CLI_TRY(check_classes(job));
    if (options->output_directory)
        CLI_TRY(save_outputs(job->session.interpreter, options->output_directory));

    if (options->json)
        json_print(report_json(job));
    else
        print_report(job);
    return CLI_OK;
}

cli_status command_run(const cli_options *options) {
    run_job job = {.options = options, .top = options->top};
    if (options->labels && !options->top)
        job.top = DEFAULT_TOP;
    const cli_status status = run(&job);
    labels_free(&job.labels);
    session_close(&job.session);
    return status;
}
