#include "compare/comparison.h"

#include <math.h>
#include <stdlib.h>

#include "base/sort.h"
#include "compare/follow.h"
#include "compare/pairing.h"
#include "compare/rounding.h"
#include "delegate.h"
#include "profile/layers.h"
#include "text.h"

// Default tolerances. For one model on two back ends, integers must match exactly, and floats may
// differ a little because sums are reordered. Two different models get a larger tolerance, for
// quantisation noise. So does one model wherever its two sides may round a tie differently.
static const double float_tolerance = 1e-3;
static const double quantization_tolerance = 0.1;

enum { MOST_BLAMED = 5 };

static size_t count_narrow_tensors(const midge_subgraph *subgraph) {
    size_t count = 0;
    for (int32_t i = 0; i < (int32_t)subgraph->tensors.count; i++)
        count += rounding_has_scales(subgraph, i) ||
                 midge_type_in(midge_file_tensor(subgraph, i).type, MIDGE_SET_F16);
    return count;
}

cli_status comparison_open(const cli_options *options, comparison *self) {
    const cli_session *sides = self->ordinary.sides;
    self->options = options;
    CLI_TRY(session_pair_open(options, false, &self->ordinary));
    const uint32_t count = sides[0].entry.outputs.count;
    const size_t narrow[] = {count_narrow_tensors(&sides[0].entry.subgraph),
                             count_narrow_tensors(&sides[1].entry.subgraph)};
    self->precise = narrow[1] < narrow[0];
    self->is_quantized = narrow[0] != narrow[1];
    self->has_rounding = !options->against && rounding_is_in_model(&sides[0].entry.subgraph);
    if (count != sides[1].entry.outputs.count)
        return fail("%s gives %u output%s, but %s gives %u", options->model, count,
                    text_plural(count), options->against, sides[1].entry.outputs.count);
    return session_pair_open(options, true, &self->kept);
}

void comparison_close(comparison *self) {
    free(self->pairs);
    free(self->layers.items);
    free(self->outputs.items);
    free(self->ranking.items);
    session_pair_close(&self->kept);
    session_pair_close(&self->ordinary);
}

// What to compare ---------------------------------------------------------------------------------

static bool can_compare(const midge_tensor *own, const midge_tensor *other) {
    return own->data && other->data && own->type != MIDGE_RESOURCE;
}

static void append_compared(compared_list *list, compared item) {
    list->items = make_room(list->items, list->count, sizeof item);
    list->items[list->count++] = item;
}

// Returns false if the two sides have no result to compare.
static bool list_results(comparison *self, const layer *row, uint32_t partner) {
    const cli_session *sides = self->kept.sides;
    const midge_vector own = midge_file_node_at(&sides[0].entry.subgraph, row->node).outputs;
    const midge_vector others = midge_file_node_at(&sides[1].entry.subgraph, partner).outputs;
    const size_t count_before = self->layers.count;
    for (uint32_t i = 0; i < MIDGE_MIN(own.count, others.count); i++) {
        const midge_tensor tensor =
            midge_tensor_at(sides[0].interpreter, midge_vector_int32(own, i));
        const midge_tensor other =
            midge_tensor_at(sides[1].interpreter, midge_vector_int32(others, i));
        if (!can_compare(&tensor, &other))
            continue;
        self->pairs = make_room(self->pairs, self->layers.count, sizeof *self->pairs);
        self->pairs[self->layers.count] =
            (tensor_pair){{row->node, partner}, {tensor.index, other.index}};
        append_compared(&self->layers, (compared){row->node, partner, row->name, tensor});
    }
    return self->layers.count > count_before;
}

static void list_layers(comparison *self) {
    const cli_session *sides = self->kept.sides;
    int32_t *partners = self->options->against ? pairing_of_layers(&sides[0], &sides[1]) : NULL;
    for (uint32_t node = 0; node < layer_count(&sides[0]); node++) {
        const layer row = layer_at(&sides[0], node);
        const int32_t partner = partners ? partners[node] : (int32_t)node;
        const bool computes =
            !row.is_folded && row.output.type && row.output.type != MIDGE_RESOURCE;
        if (computes && (partner < 0 || !list_results(self, &row, (uint32_t)partner)))
            self->unpaired++;
    }
    free(partners);
}

static void list_outputs(comparison *self) {
    const cli_session *sides = self->ordinary.sides;
    int32_t *partners = pairing_of_outputs(&sides[0], &sides[1]);
    for (uint32_t i = 0; i < sides[0].entry.outputs.count; i++) {
        const compared item = {i, (uint32_t)partners[i], NULL,
                               midge_output(sides[0].interpreter, i)};
        const midge_tensor other = midge_output(sides[1].interpreter, item.partner);
        if (can_compare(&item.tensor, &other))
            append_compared(&self->outputs, item);
    }
    free(partners);
}

// Measuring ---------------------------------------------------------------------------------------

// Shapes may depend on data, so what can be compared is known only after a run.
static cli_status list_everything(comparison *self) {
    const cli_session *kept = self->kept.sides;
    CLI_TRY(session_invoke(&kept[0]));
    CLI_TRY(session_invoke(&kept[1]));
    if (self->options->delegate &&
        !(delegate_has_run(&self->ordinary.sides[0]) && delegate_has_run(&kept[0])))
        return fail("the model has run without the delegate, so there is nothing to compare");
    list_layers(self);
    list_outputs(self);
    return CLI_OK;
}

static void measure_output(const comparison *self, compared *item) {
    const midge_tensor own = midge_output(self->ordinary.sides[0].interpreter, item->number);
    const midge_tensor other = midge_output(self->ordinary.sides[1].interpreter, item->partner);
    const midge_tensor kept = midge_output(self->kept.sides[0].interpreter, item->number);
    difference_accumulate(&own, &other, &item->gap);
    difference_accumulate(&own, &kept, &item->drift);
}

cli_status comparison_add_run(comparison *self) {
    for (size_t side = 0; side < 2; side++) {
        CLI_TRY(follow_inputs(&self->ordinary.sides[side], &self->kept.sides[side]));
        CLI_TRY(session_invoke(&self->ordinary.sides[side]));
    }
    if (self->runs == 0)
        CLI_TRY(list_everything(self));
    CLI_TRY(lockstep_measure(self->kept.sides, self->precise, self->pairs, self->layers.count));
    for (size_t i = 0; i < self->outputs.count; i++)
        measure_output(self, &self->outputs.items[i]);
    self->runs++;
    return CLI_OK;
}

// Judging -----------------------------------------------------------------------------------------

static double tolerance_for(const cli_options *options, const difference *gap, bool allows_ties) {
    if (options->tolerance >= 0)
        return options->tolerance;
    if (options->against || allows_ties)
        return quantization_tolerance;
    return gap->is_integer ? 0 : float_tolerance;
}

static void apply_tolerance(const comparison *self, compared *item, bool allows_ties) {
    item->tolerance = tolerance_for(self->options, &item->gap, allows_ties);
    item->is_past_tolerance = !(item->gap.relative <= item->tolerance);
}

static const compared *first_past_tolerance(const compared_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].is_past_tolerance)
            return &list->items[i];
    }
    return NULL;
}

bool compared_any_differs(const compared_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].gap.count)
            return true;
    }
    return false;
}

static void judge_layers(const comparison *self) {
    const midge_subgraph *subgraph = &self->kept.sides[0].entry.subgraph;
    for (size_t i = 0; i < self->layers.count; i++) {
        const tensor_pair *pair = &self->pairs[i];
        compared *item = &self->layers.items[i];
        item->gap = pair->own;
        item->accumulated = pair->accumulated.relative;
        item->clipped = (double)pair->clipped / (double)MIDGE_MAX(pair->own.total, 1);
        apply_tolerance(self, item,
                        self->has_rounding && rounding_may_be_within(subgraph, item->number));
    }
}

// A small difference in a layer can flip a rounded value or a class in an output. That is accepted
// if the ordinary run's output matches that of the layer-by-layer run.
static bool follows_from_layers(const comparison *self, const compared *output) {
    return output->drift.total && (self->has_rounding || output->gap.is_integer) &&
           output->drift.relative <= tolerance_for(self->options, &output->drift, false);
}

static void judge_outputs(const comparison *self) {
    const bool may_have_ties = !self->options->against && self->options->tolerance < 0 &&
                               !first_past_tolerance(&self->layers);
    const bool has_drift = may_have_ties && compared_any_differs(&self->layers);
    for (size_t i = 0; i < self->outputs.count; i++) {
        compared *item = &self->outputs.items[i];
        apply_tolerance(self, item, may_have_ties && self->has_rounding);
        if (has_drift && follows_from_layers(self, item))
            item->is_past_tolerance = false;
    }
}

// A relative error is at most 2, unless a NaN or another shape has made it infinite.
static double finite_error(const compared *item) {
    return fmin(item->gap.relative, 2);
}

static int largest_error_first(const void *left, const void *right) {
    const compared *a = left;
    const compared *b = right;
    const int order = MIDGE_COMPARE(finite_error(b), finite_error(a));
    return order ? order : MIDGE_COMPARE(a->number, b->number);
}

// Independent errors add up as squares. This blames the fewest layers that make half of that sum,
// and any others that are past the tolerance.
static void rank_layers(comparison *self) {
    double total = 0, blamed = 0;
    for (size_t i = 0; i < self->layers.count; i++) {
        append_compared(&self->ranking, self->layers.items[i]);
        total += pow(finite_error(&self->layers.items[i]), 2);
    }
    if (total == 0)
        return;
    qsort(self->ranking.items, self->ranking.count, sizeof(compared), largest_error_first);
    while (self->is_quantized && self->blamed_count < MIDGE_MIN(self->ranking.count, MOST_BLAMED)) {
        const compared *next = &self->ranking.items[self->blamed_count];
        if (blamed >= total / 2 && !next->is_past_tolerance)
            break;
        blamed += pow(finite_error(next), 2);
        self->blamed_count++;
    }
    self->blamed_share = blamed / total;
}

void comparison_judge(comparison *self) {
    judge_layers(self);
    judge_outputs(self);
    rank_layers(self);
}

const compared *comparison_first(const comparison *self) {
    const compared *in_layers = first_past_tolerance(&self->layers);
    return in_layers ? in_layers : first_past_tolerance(&self->outputs);
}
