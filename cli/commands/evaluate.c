// midge evaluate: prints a classifier's accuracy on a folder, as text, JSON or CSV.

#include "commands/commands.h"
#include "evaluate/accuracy.h"
#include "text.h"

enum { DEFAULT_SHOWN = 5 };

static double share_of(size_t count, size_t total) {
    return (double)count / (double)total;
}

static bool has_changed(const evaluation *job, size_t file) {
    const file_result *result = &job->results[file];
    return job->model_count > 1 && result->is_scored && result->answers[0] != result->answers[1];
}

// Text --------------------------------------------------------------------------------------------

static void print_class(const evaluation *job, const char *before, uint32_t index) {
    const char *label = labels_name(job->labels, index);
    printf("%s", before);
    if (label)
        text_print(stdout, label);
    printf(label ? " (class %u)" : "class %u", index);
}

static void print_share(const char *before, size_t count, size_t total) {
    printf("%s%6.2f%%  %zu of %zu", before, 100 * share_of(count, total), count, total);
}

static void print_mistakes(const evaluation *job, const accuracy *measured) {
    const size_t shown = job->options->top ? job->options->top : DEFAULT_SHOWN;
    if (measured->confusion_count == 0)
        return;
    printf("\nworst classes\n");
    for (size_t i = 0; i < MIDGE_MIN(shown, measured->class_count); i++) {
        const class_accuracy *row = &measured->classes[i];
        if (row->correct == row->total)
            break;
        print_share("  ", row->correct, row->total);
        print_class(job, "  ", row->index);
        putchar('\n');
    }
    printf("\ncommonest confusions\n");
    for (size_t i = 0; i < MIDGE_MIN(shown, measured->confusion_count); i++) {
        printf("  %7zu", measured->confusions[i].count);
        print_class(job, "  ", measured->confusions[i].index);
        print_class(job, " taken for ", measured->confusions[i].answer);
        putchar('\n');
    }
}

static void print_model(const evaluation *job, size_t model) {
    accuracy measured = accuracy_of(job, model);
    text_print(stdout, job->models[model].options.model);
    putchar('\n');
    session_print_inputs(&job->models[model].session);
    print_share("\ntop-1  ", measured.correct, job->scored_count);
    if (job->class_count > BEST_CLASSES)
        print_share("\ntop-5  ", measured.correct_in_top_5, job->scored_count);
    putchar('\n');
    print_mistakes(job, &measured);
    accuracy_free(&measured);
}

static void print_changes(const evaluation *job) {
    size_t changed = 0, lost = 0, gained = 0;
    for (size_t file = 0; file < job->data.files.count; file++) {
        if (!has_changed(job, file))
            continue;
        const uint32_t index = job->data.classes[file], *answers = job->results[file].answers;
        printf("%s  ", changed++ ? "" : "\nchanged answers\n");
        lost += answers[0] == index;
        gained += answers[1] == index;
        printf("%-9s  ", answers[0] == index   ? "now wrong"
                         : answers[1] == index ? "now right"
                                               : "");
        text_print(stdout, job->data.files.paths[file]);
        print_class(job, ": from ", answers[0]);
        print_class(job, " to ", answers[1]);
        putchar('\n');
    }
    printf("\n%zu of %zu answers changed: %zu from right to wrong, and %zu from wrong to right.\n",
           changed, job->scored_count, lost, gained);
}

static void print_text(const evaluation *job) {
    print_model(job, 0);
    if (job->model_count > 1) {
        printf("\nagainst ");
        print_model(job, 1);
        print_changes(job);
    }
    const size_t unread = job->data.files.count - job->scored_count;
    if (unread)
        printf("\nLeft out: %zu file%s that could not be read.\n", unread, text_plural(unread));
}

// JSON --------------------------------------------------------------------------------------------

static json_t *class_json(const evaluation *job, uint32_t index) {
    return json_pack("{s:I, s:o}", "index", (json_int_t)index, "label",
                     json_from_text(labels_name(job->labels, index)));
}

static json_t *classes_json(const evaluation *job, const accuracy *measured) {
    json_t *list = json_array();
    for (size_t i = 0; i < measured->class_count; i++) {
        const class_accuracy *row = &measured->classes[i];
        json_t *item = class_json(job, row->index);
        json_object_set_new(item, "correct", json_integer((json_int_t)row->correct));
        json_object_set_new(item, "total", json_integer((json_int_t)row->total));
        json_array_append_new(list, item);
    }
    return list;
}

static json_t *confusions_json(const evaluation *job, const accuracy *measured) {
    json_t *list = json_array();
    for (size_t i = 0; i < measured->confusion_count; i++) {
        const confusion *row = &measured->confusions[i];
        json_array_append_new(
            list, json_pack("{s:o, s:o, s:I}", "class", class_json(job, row->index), "answer",
                            class_json(job, row->answer), "count", (json_int_t)row->count));
    }
    return list;
}

static json_t *model_json(const evaluation *job, size_t model) {
    const classifier *own = &job->models[model];
    const size_t total = job->scored_count;
    accuracy measured = accuracy_of(job, model);
    json_t *object = json_object();
    json_object_set_new(object, "model", json_from_text(own->options.model));
    json_object_set_new(object, "inputs", session_inputs_json(&own->session));
    json_object_set_new(object, "correct", json_integer((json_int_t)measured.correct));
    json_object_set_new(object, "correct_in_top5",
                        json_integer((json_int_t)measured.correct_in_top_5));
    json_object_set_new(object, "total", json_integer((json_int_t)total));
    json_object_set_new(object, "top1", json_real(share_of(measured.correct, total)));
    json_object_set_new(object, "top5", json_real(share_of(measured.correct_in_top_5, total)));
    json_object_set_new(object, "classes", classes_json(job, &measured));
    json_object_set_new(object, "confusions", confusions_json(job, &measured));
    accuracy_free(&measured);
    return object;
}

static json_t *change_json(const evaluation *job, size_t file) {
    const uint32_t *answers = job->results[file].answers;
    return json_pack("{s:o, s:o, s:o, s:o}", "file", json_from_text(job->data.files.paths[file]),
                     "class", class_json(job, job->data.classes[file]), "answer",
                     class_json(job, answers[0]), "against", class_json(job, answers[1]));
}

static json_t *evaluation_json(const evaluation *job) {
    json_t *report = model_json(job, 0);
    json_t *unreadable = json_array(), *changed = json_array();
    for (size_t file = 0; file < job->data.files.count; file++) {
        if (!job->results[file].is_scored)
            json_array_append_new(unreadable, json_from_text(job->data.files.paths[file]));
        else if (has_changed(job, file))
            json_array_append_new(changed, change_json(job, file));
    }
    json_object_set_new(report, "unreadable", unreadable);
    json_object_set_new(report, "against", job->model_count > 1 ? model_json(job, 1) : json_null());
    json_object_set_new(report, "changed", changed);
    return report;
}

// CSV ---------------------------------------------------------------------------------------------

static void print_class_fields(const evaluation *job, uint32_t index) {
    const char *label = labels_name(job->labels, index);
    printf(",%u,", index);
    text_print_csv(stdout, label ? label : "");
}

static void print_csv(const evaluation *job) {
    printf("file,index,label,answer,answer_label%s\n",
           job->model_count > 1 ? ",against,against_label" : "");
    for (size_t file = 0; file < job->data.files.count; file++) {
        text_print_csv(stdout, job->data.files.paths[file]);
        print_class_fields(job, job->data.classes[file]);
        for (size_t model = 0; model < job->model_count; model++) {
            if (job->results[file].is_scored)
                print_class_fields(job, job->results[file].answers[model]);
            else
                printf(",,");
        }
        putchar('\n');
    }
}

// The command -------------------------------------------------------------------------------------

static cli_status report_evaluation(const evaluation *job) {
    const cli_options *options = job->options;
    for (size_t model = 0; (options->json || options->csv) && model < job->model_count; model++)
        session_note_assumptions(&job->models[model].session);
    if (options->json)
        json_print(evaluation_json(job));
    else if (options->csv)
        print_csv(job);
    else
        print_text(job);
    return job->scored_count == job->data.files.count ? CLI_OK : CLI_FAILED;
}

cli_status command_evaluate(const cli_options *options) {
    if (options->input_count != 1)
        return fail_usage("evaluate takes a model and one folder, with a subfolder for each class");
    evaluation job;
    cli_status status = evaluation_run(options, &job);
    if (status == CLI_OK)
        status = report_evaluation(&job);
    evaluation_free(&job);
    return status;
}
