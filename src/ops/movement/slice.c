// SLICE and STRIDED_SLICE. The second input gives the start on each axis. If the output's shape
// does not depend on a start that is computed, the step reads that start at run time.

#include <string.h>

#include "ops/indexing/indexed.h"
#include "ops/movement/axes.h"
#include "ops/movement/list_write.h"
#include "ops/movement/variable_extent.h"

enum { BEGIN = 1, KNOWN = -1, MAX_ENTRIES = 31 };

// The elements that are taken from one axis of the input.
typedef struct {
    int32_t start;
    int32_t step;
    int32_t count;
    int16_t entry; // KNOWN if `start` is valid. Otherwise the start's index in the second input.
    uint8_t axis;  // These two are for the node's options.
    bool is_last;
} selection;

// While a node is prepared, its options are a selection for each axis. Afterwards they are only the
// selections that are not whole axes, which saves room in a caller's buffer. NULL if there are
// none.
typedef struct {
    selection axes[MIDGE_MAX_RANK];
} slice_options;

static const selection *next_selection(const selection *taken) {
    return taken->is_last ? NULL : taken + 1;
}

static MIDGE_OWN_FRAME midge_status keep_partial_axes(midge_node *node, selection *axes) {
    const midge_shape input = midge_node_input_shape(node, 0);
    size_t count = 0;
    for (int32_t axis = 0; axis < input.rank; axis++) {
        const selection taken = axes[axis];
        if (taken.entry == KNOWN && taken.start == 0 && taken.step == 1 &&
            taken.count == input.dims[axis])
            continue;
        axes[count] = taken;
        axes[count++].axis = (uint8_t)axis;
    }
    if (!count)
        return MIDGE_OK;
    axes[count - 1].is_last = true;
    void *kept = midge_allocate(node->graph->memory, MIDGE_TEMPORARY, count, sizeof *axes);
    if (!kept)
        return MIDGE_ERROR_MEMORY;
    node->options = node->graph->nodes[node->index].options =
        memcpy(kept, axes, count * sizeof *axes);
    return MIDGE_OK;
}

static midge_status prepare_selections(midge_node *node,
                                       midge_status (*select_axes)(midge_node *node)) {
    slice_options all = {0};
    node->options = &all;
    const midge_status status = select_axes(node);
    node->options = NULL;
    return status == MIDGE_OK ? keep_partial_axes(node, all.axes) : status;
}

static midge_status check_fit(midge_node *node, int32_t axis) {
    const midge_tensor input = midge_node_input(node, 0);
    const selection taken = ((const slice_options *)node->options)->axes[axis];
    const int32_t extent = input.shape.dims[axis];
    const int64_t last = taken.start + (int64_t)(taken.count - 1) * taken.step;
    if (taken.count == 0 ||
        (MIDGE_MIN(taken.start, last) >= 0 && MIDGE_MAX(taken.start, last) < extent))
        return MIDGE_OK;
    return midge_invalid_tensor(node, &input, "has shape %p, so axis %d has no elements %d to %lld",
                                midge_as_text(&input.shape), (int)axis, (int)taken.start,
                                (long long)last);
}

// Reads a selection's start now if the shape needs it, or if it is constant anyway.
static midge_status find_start(midge_node *node, bool is_needed, selection *taken) {
    midge_tensor begin = midge_node_input(node, BEGIN);
    if (!is_needed && !midge_node_is_constant(node, &begin))
        return MIDGE_OK;
    MIDGE_TRY(midge_node_read(node, &begin));
    taken->start = midge_integer_at(&begin, taken->entry);
    taken->entry = KNOWN;
    return MIDGE_OK;
}

// Checks an input that has an entry for each of `count` axes.
static midge_status expect_entries(midge_node *node, const midge_tensor *tensor, int32_t count) {
    MIDGE_TRY(midge_expect_indices(node, tensor));
    MIDGE_TRY(midge_expect_rank(node, tensor, 1));
    return tensor->shape.dims[0] < count ? midge_expect_count(node, tensor, count) : MIDGE_OK;
}

// SLICE -------------------------------------------------------------------------------------------

static midge_status select_slice(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor begin = midge_node_input(node, BEGIN);
    midge_tensor sizes = midge_node_input(node, 2);
    midge_shape shape = input.shape;
    MIDGE_TRY(expect_entries(node, &begin, shape.rank));
    MIDGE_TRY(expect_entries(node, &sizes, shape.rank));
    if (shape.rank > 0 && midge_defer_to_list_write(node)) {
        shape.dims[0] = 0;
        return midge_node_set_output(node, 0, input.type, &shape);
    }
    MIDGE_TRY(midge_node_read(node, &sizes));

    for (int32_t axis = 0; axis < shape.rank; axis++) {
        selection *taken = &((slice_options *)node->options)->axes[axis];
        *taken =
            (selection){.step = 1, .count = midge_integer_at(&sizes, axis), .entry = (int16_t)axis};
        const bool takes_rest = taken->count == -1;
        MIDGE_TRY(find_start(node, takes_rest, taken));
        if (takes_rest)
            taken->count = midge_saturate((int64_t)shape.dims[axis] - taken->start);
        if (taken->count < 0)
            return midge_invalid(node, "would take %d elements of axis %d", (int)taken->count,
                                 (int)axis);
        if (MIDGE_HOSTED && taken->entry == KNOWN)
            midge_shorten_slice(node, axis, &taken->start, &taken->count);
        MIDGE_TRY(check_fit(node, axis));
        shape.dims[axis] = taken->count;
    }
    return midge_node_set_output(node, 0, input.type, &shape);
}

// STRIDED_SLICE -----------------------------------------------------------------------------------

// Its inputs encode Python's x[...]: each entry is a range, an index, a new axis or an ellipsis.
enum { END = 2, STRIDES = 3 };

static bool is_marked(const midge_node *node, midge_field mask, int32_t entry) {
    return (uint32_t)midge_option(node, mask) >> entry & 1;
}

static bool is_ellipsis(const midge_node *node, int32_t entry) {
    return is_marked(node, TFL_STRIDED_SLICE_OPTIONS_ELLIPSIS_MASK, entry);
}

static bool is_new_axis(const midge_node *node, int32_t entry) {
    return is_marked(node, TFL_STRIDED_SLICE_OPTIONS_NEW_AXIS_MASK, entry) &&
           !is_ellipsis(node, entry);
}

static bool is_index(const midge_node *node, int32_t entry) {
    return is_marked(node, TFL_STRIDED_SLICE_OPTIONS_SHRINK_AXIS_MASK, entry);
}

static midge_status read_entry(midge_node *node, uint32_t position, int32_t entry, int32_t *value) {
    midge_tensor tensor = midge_node_input(node, position);
    MIDGE_TRY(midge_node_read(node, &tensor));
    *value = midge_integer_at(&tensor, entry);
    return MIDGE_OK;
}

static int32_t count_steps(int64_t distance, int64_t step) {
    const int64_t count = (distance + step + (step < 0 ? 1 : -1)) / step;
    return midge_saturate(MIDGE_MAX(count, 0));
}

static midge_status select_range(midge_node *node, int32_t entry, int32_t extent,
                                 selection *taken) {
    int32_t step;
    MIDGE_TRY(read_entry(node, STRIDES, entry, &step));
    if (step == 0)
        return midge_invalid(node, "has the stride 0 in entry %d", (int)entry);
    const bool is_backward = step < 0;
    const bool is_single = is_index(node, entry);
    const bool is_open = is_marked(node, TFL_STRIDED_SLICE_OPTIONS_END_MASK, entry);
    const bool ends_at_offset = midge_option(node, TFL_STRIDED_SLICE_OPTIONS_OFFSET) && !is_open;

    *taken = (selection){is_backward ? extent - 1 : 0, step, 1, KNOWN};
    if (!is_marked(node, TFL_STRIDED_SLICE_OPTIONS_BEGIN_MASK, entry)) {
        taken->entry = (int16_t)entry;
        MIDGE_TRY(find_start(node, !is_single && !ends_at_offset, taken));
        taken->start = midge_slice_bound(taken->start, extent, is_backward);
    }
    if (is_single)
        return MIDGE_OK;

    int32_t end = is_backward ? INT32_MIN : INT32_MAX;
    if (!is_open)
        MIDGE_TRY(read_entry(node, END, entry, &end));
    const int32_t distance =
        ends_at_offset ? end : midge_slice_bound(end, extent, is_backward) - taken->start;
    taken->count = count_steps(distance, step);
    return MIDGE_OK;
}

// Takes up to `count` whole axes from `*axis` on.
static void select_whole(midge_node *node, int32_t count, int32_t *axis, midge_shape *shape) {
    const midge_shape input = midge_node_input_shape(node, 0);
    for (; count > 0 && *axis < input.rank; count--, ++*axis) {
        ((slice_options *)node->options)->axes[*axis] = (selection){0, 1, input.dims[*axis], KNOWN};
        midge_shape_append(shape, input.dims[*axis]);
    }
}

static midge_status select_strided(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const int32_t entries = midge_node_input_shape(node, BEGIN).dims[0];
    for (uint32_t position = BEGIN; position <= STRIDES; position++) {
        const midge_tensor given = midge_node_input(node, position);
        MIDGE_TRY(expect_entries(node, &given, entries));
    }
    if (entries > MAX_ENTRIES)
        return midge_unsupported(node, "has %d entries, and the limit is %d", (int)entries,
                                 MAX_ENTRIES);

    // Axes that no entry names are taken whole, at the first ellipsis or else at the end.
    int32_t spare_axes = input.shape.rank;
    for (int32_t entry = 0; entry < entries; entry++)
        spare_axes -= !is_new_axis(node, entry);

    midge_shape shape = {0};
    int32_t axis = 0;
    for (int32_t entry = 0; entry < entries; entry++) {
        if (is_new_axis(node, entry)) {
            midge_shape_append(&shape, 1);
        } else if (is_ellipsis(node, entry)) {
            select_whole(node, 1 + spare_axes, &axis, &shape);
            spare_axes = 0;
        } else if (axis < input.shape.rank) {
            selection *taken = &((slice_options *)node->options)->axes[axis];
            MIDGE_TRY(select_range(node, entry, input.shape.dims[axis], taken));
            MIDGE_TRY(check_fit(node, axis++));
            if (!is_index(node, entry))
                midge_shape_append(&shape, taken->count);
        }
    }
    select_whole(node, spare_axes, &axis, &shape);
    return midge_node_set_output(node, 0, input.type, &shape);
}

// Both --------------------------------------------------------------------------------------------

static midge_status prepare_slice(midge_node *node) {
    return prepare_selections(node, select_slice);
}

static midge_status prepare_strided(midge_node *node) {
    return prepare_selections(node, select_strided);
}

static int32_t policy_for(const midge_node *node, selection taken) {
    if (node->def->code == TFL_OP_SLICE)
        return MIDGE_INDEX_FAIL;
    return taken.step < 0 ? MIDGE_INDEX_BACKWARD : MIDGE_INDEX_FORWARD;
}

// The output's shape differs from the box only by axes of size 1, so their layouts are the same.
// Narrows the ends to the slice, with the input's shape as the box to copy. A start that only a run
// can tell adds a rule to `indexing`.
static MIDGE_OWN_FRAME void narrow_to_slice(const midge_node *node, midge_move_operands *ends,
                                            midge_indexing *indexing) {
    midge_shape *box = &ends->input;
    for (const selection *at = node->options; at; at = next_selection(at)) {
        const selection taken = *at;
        const int32_t axis = taken.axis;
        if (taken.entry == KNOWN)
            midge_view_advance(&ends->from, axis, taken.start);
        else
            indexing->params.rules[indexing->params.rule_count++] =
                (midge_index_rule){taken.entry, box->dims[axis], ends->from.strides[axis],
                                   (taken.count - 1) * taken.step, policy_for(node, taken)};
        ends->from.strides[axis] *= taken.count > 1 ? taken.step : 0;
        box->dims[axis] = taken.count;
    }
    ends->to = midge_view_at(ends->to.start, ends->type, box);
}

static MIDGE_OWN_FRAME midge_status move_indexed_slice(midge_node *node,
                                                       midge_move_operands *ends) {
    midge_indexing indexing = {&midge_step_gather, .input = BEGIN};
    narrow_to_slice(node, ends, &indexing);
    return midge_emit_indexed(node, ends->type, &ends->input, &ends->from, &ends->to, &indexing);
}

static midge_status move_slice(midge_node *node, midge_move_operands *ends) {
    for (const selection *at = node->options; at; at = next_selection(at)) {
        if (at->entry != KNOWN)
            return move_indexed_slice(node, ends);
    }
    narrow_to_slice(node, ends, NULL);
    return midge_emit_copy(node, ends->type, &ends->input, &ends->from, &ends->to);
}

static midge_status lower_slice(midge_node *node) {
    return midge_move_elements(node, move_slice);
}

static midge_status slice_strings(midge_node *node) {
    MIDGE_TRY(prepare_slice(node));
    return midge_move_strings(node, move_slice);
}

static midge_status stride_strings(midge_node *node) {
    MIDGE_TRY(prepare_strided(node));
    return midge_move_strings(node, move_slice);
}

// Limits of SLICE: In a fixed buffer the sizes must be constant, and so must the start if a size
// is -1.
static const midge_op_def slice = {
    TFL_OP_SLICE, {3, 3, 1}, .prepare = prepare_slice, .copied_inputs = MIDGE_COPIES(0)};
static const midge_op_def slice_string = {TFL_OP_SLICE, {3, 3, 1}, .prepare = slice_strings};

// Limits of STRIDED_SLICE: In a fixed buffer only shrunk axes, and those that end at an offset, may
// start at a place that is not constant.
static const midge_op_def strided = {
    TFL_OP_STRIDED_SLICE, {4, 4, 1}, .prepare = prepare_strided, .copied_inputs = MIDGE_COPIES(0)};
static const midge_op_def strided_string = {
    TFL_OP_STRIDED_SLICE, {4, 4, 1}, .prepare = stride_strings};

const midge_operator midge_op_slice = {&slice, MIDGE_SET_MOVABLE, .lower = lower_slice};
const midge_operator midge_op_slice_string = {&slice_string, .types = MIDGE_SET(MIDGE_STRING)};
const midge_operator midge_op_strided_slice = {&strided, MIDGE_SET_MOVABLE, .lower = lower_slice};
const midge_operator midge_op_strided_slice_string = {&strided_string,
                                                      .types = MIDGE_SET(MIDGE_STRING)};
