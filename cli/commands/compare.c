// midge compare: finds the first layer at which two ways of computing a model differ. Keeping every
// layer's result turns fusion off, so the outputs are also compared in an ordinary, fused run.

#include <stdlib.h>

#include "base/shape.h"
#include "commands/commands.h"
#include "compare/difference.h"
#include "compare/lockstep.h"
#include "compare/pairing.h"
#include "compare/rounding.h"
#include "compare/session_pair.h"
#include "delegate.h"
#include "profile/layers.h"
#include "text.h"

// Default tolerances. For one model on two back ends, integers must match exactly, and floats may
// differ a little because sums are reordered. Two different models get a larger tolerance, for
// quantisation noise. So does one model wherever its two sides may round a tie differently.
static const double float_tolerance = 1e-3;
static const double quantization_tolerance = 0.1;

typedef struct {
    uint32_t number;           // The index of the node, or of the model's output.
    uint32_t partner;          // The matching index on the second side.
    const char *operator_name; // NULL for an output.
    midge_tensor tensor;
    difference gap;
    double tolerance;
    bool is_past_tolerance;
} comparison;

typedef struct {
    comparison *items;
    size_t count;
} comparison_list;

typedef struct {
    const cli_options *options;
    session_pair kept; // The sessions that keep every layer's result.
    session_pair ordinary;
    comparison_list layers;
    comparison_list outputs;
    tensor_gap *own_gaps; // By tensor, as lockstep_invoke measured. NULL with --against.
    bool has_rounding;    // The model rounds floats to integers as it runs.
    uint32_t unpaired;    // Nodes that compute something, and were not compared.
} compare_job;

// Comparing ---------------------------------------------------------------------------------------

static bool can_compare(const midge_tensor *own, const midge_tensor *other) {
    return own->data && other->data && own->type != MIDGE_RESOURCE;
}

static double tolerance_for(const cli_options *options, const difference *gap, bool allows_ties) {
    if (options->tolerance >= 0)
        return options->tolerance;
    if (options->against || allows_ties)
        return quantization_tolerance;
    return gap->is_integer ? 0 : float_tolerance;
}

static void add(const compare_job *job, comparison_list *list, comparison item, bool allows_ties) {
    item.tolerance = tolerance_for(job->options, &item.gap, allows_ties);
    item.is_past_tolerance = !(item.gap.relative <= item.tolerance);
    list->items = make_room(list->items, list->count, sizeof item);
    list->items[list->count++] = item;
}

// Returns false if the two sides have no result to compare.
static bool compare_node(compare_job *job, const layer *row, uint32_t partner) {
    const cli_session *sides = job->kept.sides;
    const midge_vector own = midge_file_node_at(&sides[0].entry.subgraph, row->node).outputs;
    const midge_vector others = midge_file_node_at(&sides[1].entry.subgraph, partner).outputs;
    const bool allows_ties =
        job->has_rounding && rounding_may_be_within(&sides[0].entry.subgraph, row->node);
    const size_t count_before = job->layers.count;
    for (uint32_t i = 0; i < MIDGE_MIN(own.count, others.count); i++) {
        const midge_tensor tensor =
            midge_tensor_at(sides[0].interpreter, midge_vector_int32(own, i));
        const midge_tensor other =
            midge_tensor_at(sides[1].interpreter, midge_vector_int32(others, i));
        if (!can_compare(&tensor, &other))
            continue;
        const tensor_gap *measured = job->own_gaps ? &job->own_gaps[tensor.index] : NULL;
        const difference gap =
            measured && measured->is_measured ? measured->gap : difference_between(&tensor, &other);
        add(job, &job->layers, (comparison){row->node, partner, row->name, tensor, gap},
            allows_ties);
    }
    return job->layers.count > count_before;
}

static void compare_layers(compare_job *job) {
    const cli_session *sides = job->kept.sides;
    int32_t *partners = job->options->against ? pairing_of_layers(&sides[0], &sides[1]) : NULL;
    for (uint32_t node = 0; node < layer_count(&sides[0]); node++) {
        const layer row = layer_at(&sides[0], node);
        const int32_t partner = partners ? partners[node] : (int32_t)node;
        const bool computes =
            !row.is_folded && row.output.type && row.output.type != MIDGE_RESOURCE;
        if (computes && (partner < 0 || !compare_node(job, &row, (uint32_t)partner)))
            job->unpaired++;
    }
    free(partners);
}

static const comparison *first_past_tolerance(const comparison_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].is_past_tolerance)
            return &list->items[i];
    }
    return NULL;
}

static bool has_any_difference(const comparison_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].gap.count)
            return true;
    }
    return false;
}

// A small difference in a layer can flip a rounded value or a class in an output. That is accepted
// if the ordinary run's output matches that of the layer-by-layer run.
static bool follows_from_layers(const compare_job *job, const comparison *output) {
    const midge_tensor kept = midge_output(job->kept.sides[0].interpreter, output->number);
    if (!kept.data || !(job->has_rounding || output->gap.is_integer))
        return false;
    const difference gap = difference_between(&output->tensor, &kept);
    return gap.relative <= tolerance_for(job->options, &gap, false);
}

static void compare_outputs(compare_job *job) {
    const cli_session *sides = job->ordinary.sides;
    const bool may_have_ties = !job->options->against && job->options->tolerance < 0 &&
                               !first_past_tolerance(&job->layers);
    const bool has_drift = may_have_ties && has_any_difference(&job->layers);
    int32_t *partners = pairing_of_outputs(&sides[0], &sides[1]);
    for (uint32_t i = 0; i < sides[0].entry.outputs.count; i++) {
        const uint32_t partner = (uint32_t)partners[i];
        comparison item = {i, partner, NULL, midge_output(sides[0].interpreter, i)};
        const midge_tensor other = midge_output(sides[1].interpreter, partner);
        if (!can_compare(&item.tensor, &other))
            continue;
        item.gap = difference_between(&item.tensor, &other);
        add(job, &job->outputs, item, may_have_ties && job->has_rounding);
        if (has_drift && follows_from_layers(job, &item))
            job->outputs.items[job->outputs.count - 1].is_past_tolerance = false;
    }
    free(partners);
}

static const comparison *first_difference(const compare_job *job) {
    const comparison *in_layers = first_past_tolerance(&job->layers);
    return in_layers ? in_layers : first_past_tolerance(&job->outputs);
}

// Text --------------------------------------------------------------------------------------------

static void print_side(const char *role, const cli_options *options) {
    printf("%s", role);
    text_print(stdout, options->model);
    printf(" on ");
    if (options->interpreter.plugins) {
        text_print(stdout, options->delegate);
        putchar(',');
    }
    text_print(stdout,
               options->interpreter.backends ? options->interpreter.backends : "cpu,reference");
    putchar('\n');
}

static void print_table(const char *heading, const comparison_list *list) {
    printf("\n%6s  %-23s  %-20s  %9s  %10s  %7s  %10s\n", heading, "", "shape", "differing",
           "largest", "steps", "relative");
    for (size_t i = 0; i < list->count; i++) {
        const comparison *item = &list->items[i];
        char steps[16] = "";
        if (item->gap.steps > 0)
            snprintf(steps, sizeof steps, "%.3g", item->gap.steps);
        printf("%6u  ", item->number);
        text_print_padded(item->operator_name ? item->operator_name : item->tensor.name, 23);
        printf("  %-20s  %9zu  %10.3g  %7s  %10.3g%s\n", midge_shape_text(&item->tensor.shape).text,
               item->gap.count, item->gap.largest, steps, item->gap.relative,
               item->is_past_tolerance ? "  *" : "");
    }
}

static void print_verdict(const compare_job *job) {
    const comparison *first = first_difference(job);
    putchar('\n');
    if (job->unpaired)
        printf("%u node%s had nothing to be compared with.\n", job->unpaired,
               text_plural(job->unpaired));
    if (!first) {
        if (job->has_rounding && job->options->tolerance < 0 && has_any_difference(&job->outputs))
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

static void print_report(const compare_job *job) {
    print_side("compared  ", &job->kept.options[0]);
    print_side("against   ", &job->kept.options[1]);
    session_print_inputs(job->kept.leader);
    print_table("node", &job->layers);
    print_table("output", &job->outputs);
    print_verdict(job);
}

// JSON --------------------------------------------------------------------------------------------

static json_t *comparison_json(const comparison *item) {
    json_t *object = tensor_json(&item->tensor);
    json_object_set_new(object, item->operator_name ? "node" : "output",
                        json_integer(item->number));
    if (item->operator_name)
        json_object_set_new(object, "operator", json_from_text(item->operator_name));
    json_object_set_new(object, "against", json_integer(item->partner));
    json_object_set_new(object, "differing", json_integer((json_int_t)item->gap.count));
    json_object_set_new(object, "largest", json_from_real(item->gap.largest));
    json_object_set_new(object, "steps", json_from_real(item->gap.steps));
    json_object_set_new(object, "relative", json_from_real(item->gap.relative));
    json_object_set_new(object, "tolerance", json_real(item->tolerance));
    json_object_set_new(object, "past_tolerance", json_boolean(item->is_past_tolerance));
    return object;
}

static json_t *list_json(const comparison_list *list) {
    json_t *items = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(items, comparison_json(&list->items[i]));
    return items;
}

static json_t *report_json(const compare_job *job) {
    const comparison *first = first_difference(job);
    session_note_assumptions(job->kept.leader);
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:I, s:o}", "model",
                     json_from_text(job->options->model), "against",
                     json_from_text(job->kept.options[1].model), "inputs",
                     session_inputs_json(job->kept.leader), "layers", list_json(&job->layers),
                     "outputs", list_json(&job->outputs), "unpaired", (json_int_t)job->unpaired,
                     "first", first ? comparison_json(first) : json_null());
}

// The command -------------------------------------------------------------------------------------

static cli_status run_ordinarily(compare_job *job) {
    const cli_session *sides = job->ordinary.sides;
    CLI_TRY(session_pair_open(job->options, false, &job->ordinary));
    const uint32_t count = sides[0].entry.outputs.count;
    if (count != sides[1].entry.outputs.count)
        return fail("%s gives %u output%s, but %s gives %u", job->options->model, count,
                    text_plural(count), job->options->against, sides[1].entry.outputs.count);
    CLI_TRY(session_invoke(&sides[0]));
    return session_invoke(&sides[1]);
}

static cli_status run_by_layers(compare_job *job) {
    const cli_session *sides = job->kept.sides;
    CLI_TRY(session_pair_open(job->options, true, &job->kept));
    CLI_TRY(session_invoke(&sides[0]));
    if (job->options->against)
        return session_invoke(&sides[1]);
    job->has_rounding = rounding_is_in_model(&sides[0].entry.subgraph);
    job->own_gaps = allocate(sides[0].entry.subgraph.tensors.count, sizeof *job->own_gaps);
    return lockstep_invoke(&sides[0], &sides[1], job->own_gaps);
}

static cli_status compare(compare_job *job) {
    CLI_TRY(run_ordinarily(job));
    CLI_TRY(run_by_layers(job));
    if (job->options->delegate &&
        !(delegate_has_run(&job->ordinary.sides[0]) && delegate_has_run(&job->kept.sides[0])))
        return fail("the model has run without the delegate, so there is nothing to compare");
    compare_layers(job);
    compare_outputs(job);
    if (job->options->json)
        json_print(report_json(job));
    else
        print_report(job);
    return first_difference(job) ? CLI_DIFFERENT : CLI_OK;
}

cli_status command_compare(const cli_options *options) {
    compare_job job = {.options = options};
    const cli_status status = compare(&job);
    free(job.layers.items);
    free(job.outputs.items);
    free(job.own_gaps);
    session_pair_close(&job.kept);
    session_pair_close(&job.ordinary);
    return status;
}
