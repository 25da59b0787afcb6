#include "compare/findings.h"

#include "base/shape.h"
#include "text.h"

enum { DEFAULT_SHOWN = 20 };

// Text --------------------------------------------------------------------------------------------

static void print_side(const char *role, const cli_options *options) {
    printf("%s", role);
    text_print(stdout, options->model);
    printf(" on ");
    if (options->interpreter.plugins) {
        text_print(stdout, options->delegate);
        putchar(',');
    }
    text_print(stdout, session_pair_backends(options));
    putchar('\n');
}

void findings_print_heading(const comparison *job) {
    print_side("compared  ", &job->ordinary.options[0]);
    print_side("against   ", &job->ordinary.options[1]);
    session_print_inputs(job->ordinary.leader);
}

// The first columns of both kinds of table.
static void print_subject(const compared *item) {
    printf("%6u  ", item->number);
    text_print_padded(item->operator_name ? item->operator_name : item->tensor.name, 23);
    printf("  %-20s", midge_shape_text(&item->tensor.shape).text);
}

static void print_ranking(const comparison *job) {
    const size_t count = job->ranking.count;
    const size_t shown = MIDGE_MIN(job->options->top ? job->options->top : DEFAULT_SHOWN, count);
    printf("\n%6s  %-23s  %-20s  %10s  %10s  %7s\n", "node", "", "shape", "own error", "so far",
           "clipped");
    for (size_t rank = 0; rank < shown; rank++) {
        const compared *item = &job->ranking.items[rank];
        print_subject(item);
        printf("  %10.3g  %10.3g  %6.2f%%%s\n", item->gap.relative, item->accumulated,
               100 * item->clipped, item->is_past_tolerance ? "  *" : "");
    }
    if (shown < count)
        printf("%6s  and %zu more, which --top %zu shows\n", "", count - shown, count);
}

static void print_table(const char *heading, const compared_list *list) {
    printf("\n%6s  %-23s  %-20s  %9s  %10s  %7s  %10s\n", heading, "", "shape", "differing",
           "largest", "steps", "relative");
    for (size_t i = 0; i < list->count; i++) {
        const compared *item = &list->items[i];
        char steps[16] = "";
        if (item->gap.steps > 0)
            snprintf(steps, sizeof steps, "%.3g", item->gap.steps);
        print_subject(item);
        printf("  %9zu  %10.3g  %7s  %10.3g%s\n", item->gap.count, item->gap.largest, steps,
               item->gap.relative, item->is_past_tolerance ? "  *" : "");
    }
}

static void print_verdict(const comparison *job) {
    const compared *first = comparison_first(job);
    if (!first) {
        if (job->has_rounding && job->options->tolerance < 0 && compared_any_differs(&job->outputs))
            puts("The model quantises floats as it runs, so a tie may round the other way.");
        puts("No layer or output differs by more than the tolerance.");
        return;
    }
    if (first->operator_name) {
        printf("The first layer that differs is node %u, ", first->number);
        text_print(stdout, first->operator_name);
        printf(", in \"");
    } else {
        printf("No layer differs by itself, but an ordinary run does at output %u, \"",
               first->number);
    }
    text_print(stdout, first->tensor.name);
    printf("\":\n%zu of %zu values, by up to %.3g", first->gap.count, first->gap.total,
           first->gap.largest);
    if (first->gap.steps > 0)
        printf(" (%.3g in quantisation steps)", first->gap.steps);
    printf(". The relative error is %.3g, and the tolerance %g.\n", first->gap.relative,
           first->tolerance);
}

static void print_layers_to_leave(const comparison *job) {
    if (job->blamed_count == 0) {
        puts("No layer has an error of its own.");
        return;
    }
    printf("Leave in float, to remove %.0f%% of the layers' squared error:\n",
           100 * job->blamed_share);
    for (size_t rank = 0; rank < job->blamed_count; rank++) {
        const compared *item = &job->ranking.items[rank];
        printf("  node %u, ", item->number);
        text_print(stdout, item->operator_name);
        printf(", \"");
        text_print(stdout, item->tensor.name);
        printf("\"\n");
    }
}

void findings_print(const comparison *job) {
    if (job->runs > 1)
        printf("  and %zu more, which count together\n", job->runs - 1);
    if (job->options->against)
        print_ranking(job);
    else
        print_table("node", &job->layers);
    print_table("output", &job->outputs);
    putchar('\n');
    if (job->unpaired)
        printf("%u node%s had nothing to be compared with.\n", job->unpaired,
               text_plural(job->unpaired));
    if (job->is_quantized)
        print_layers_to_leave(job);
    else
        print_verdict(job);
}

// JSON --------------------------------------------------------------------------------------------

static json_t *compared_json(const compared *item) {
    json_t *object = tensor_json(&item->tensor);
    json_object_set_new(object, item->operator_name ? "node" : "output",
                        json_integer(item->number));
    if (item->operator_name) {
        json_object_set_new(object, "operator", json_from_text(item->operator_name));
        json_object_set_new(object, "accumulated", json_from_real(item->accumulated));
        json_object_set_new(object, "clipped", json_from_real(item->clipped));
    }
    json_object_set_new(object, "against", json_integer(item->partner));
    json_object_set_new(object, "differing", json_integer((json_int_t)item->gap.count));
    json_object_set_new(object, "largest", json_from_real(item->gap.largest));
    json_object_set_new(object, "steps", json_from_real(item->gap.steps));
    json_object_set_new(object, "relative", json_from_real(item->gap.relative));
    json_object_set_new(object, "tolerance", json_real(item->tolerance));
    json_object_set_new(object, "past_tolerance", json_boolean(item->is_past_tolerance));
    return object;
}

static json_t *list_json(const compared_list *list) {
    json_t *items = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(items, compared_json(&list->items[i]));
    return items;
}

json_t *findings_json(const comparison *job, json_t *inputs) {
    const compared *first = comparison_first(job);
    const compared_list blamed = {job->ranking.items, job->blamed_count};
    json_t *report = json_object();
    json_object_set_new(report, "model", json_from_text(job->options->model));
    json_object_set_new(report, "against", json_from_text(job->ordinary.options[1].model));
    json_object_set_new(report, "inputs", inputs);
    json_object_set_new(report, "runs", json_integer((json_int_t)job->runs));
    json_object_set_new(report, "layers", list_json(&job->layers));
    json_object_set_new(report, "outputs", list_json(&job->outputs));
    json_object_set_new(report, "unpaired", json_integer(job->unpaired));
    json_object_set_new(report, "first", first ? compared_json(first) : json_null());
    json_object_set_new(report, "ranking", list_json(&job->ranking));
    json_object_set_new(report, "leave_in_float", list_json(&blamed));
    return report;
}
