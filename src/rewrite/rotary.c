// Replaces the nodes of a rotary embedding with one fused operator. With a and b the two halves of
// the last axis of x, models write it in one of two ways:
//
//     x * cos + CONCATENATION(-b, a) * sin
//     CONCATENATION(a * cos - b * sin, b * cos + a * sin)

#include "base/shape.h"
#include "midge/operators.h"
#include "rewrite/match.h"
#include "rewrite/passes.h"

typedef struct {
    midge_match match;
    midge_ir_tensor *x;
    midge_ir_tensor *cosines;
    midge_ir_tensor *sines;
} rotary_pattern;

// Halves ------------------------------------------------------------------------------------------

static int64_t list_entry(const midge_ir_tensor *list, int32_t entry) {
    return midge_load_integer(list->type, list->data, (size_t)entry);
}

// The next two give where a slice that halves the last axis starts on it, or -1 if that is unknown.

static int64_t slice_start(const midge_ir_node *node) {
    const midge_ir_tensor *begin = node->inputs[1];
    return begin->data ? list_entry(begin, node->inputs[0]->shape.rank - 1) : -1;
}

static int64_t strided_slice_start(const midge_ir_node *node) {
    const midge_shape *shape = &node->inputs[0]->shape;
    const midge_ir_tensor *begin = node->inputs[1], *strides = node->inputs[3];
    const int32_t last = begin->shape.dims[0] - 1;
    if (!begin->data || !strides->data || last < 0 || last >= shape->rank ||
        midge_ir_option(node, TFL_STRIDED_SLICE_OPTIONS_NEW_AXIS_MASK) ||
        midge_ir_option(node, TFL_STRIDED_SLICE_OPTIONS_SHRINK_AXIS_MASK) ||
        (uint32_t)midge_ir_option(node, TFL_STRIDED_SLICE_OPTIONS_ELLIPSIS_MASK) >> last)
        return -1;
    for (int32_t entry = 0; entry <= last; entry++) {
        if (list_entry(strides, entry) != 1)
            return -1;
    }
    if ((uint32_t)midge_ir_option(node, TFL_STRIDED_SLICE_OPTIONS_BEGIN_MASK) >> last & 1)
        return 0;
    const int64_t start = list_entry(begin, last);
    return start < 0 ? start + midge_shape_from_end(shape, 0) : start;
}

static bool has_half_the_last_axis(const midge_shape *half, const midge_shape *whole) {
    midge_shape halved = *whole;
    if (whole->rank == 0 || whole->dims[whole->rank - 1] % 2)
        return false;
    halved.dims[whole->rank - 1] /= 2;
    return midge_shape_equal(half, &halved);
}

// Whether the tensor is the first half of x (`which` is 0) or the second. If there is no x yet, the
// tensor that it is half of becomes x.
static bool match_half(rotary_pattern *found, const midge_ir_tensor *tensor, uint32_t which) {
    const midge_ir_node *split = midge_match_writer(&found->match, tensor, TFL_OP_SPLIT);
    const midge_ir_node *slice = midge_match_writer(&found->match, tensor, TFL_OP_SLICE);
    if (!split && !slice && !midge_match_writer(&found->match, tensor, TFL_OP_STRIDED_SLICE))
        return false;
    midge_ir_tensor *whole = tensor->writer->inputs[split != NULL];
    found->x = found->x ? found->x : whole;
    if (whole != found->x || !has_half_the_last_axis(&tensor->shape, &whole->shape))
        return false;
    if (split)
        return split->output_count == 2 && split->outputs[which] == tensor;
    return (slice ? slice_start(slice) : strided_slice_start(tensor->writer)) ==
           (which ? midge_shape_from_end(&tensor->shape, 0) : 0);
}

static bool joins_two_on_last_axis(const midge_ir_node *node) {
    if (!midge_is_replaceable(node, TFL_OP_CONCATENATION) || node->input_count != 2)
        return false;
    const int32_t axis = midge_ir_option(node, TFL_CONCATENATION_OPTIONS_AXIS);
    return axis == -1 || axis == node->outputs[0]->shape.rank - 1;
}

// The two forms -----------------------------------------------------------------------------------

// Whether the tensor is CONCATENATION(-b, a).
static bool match_swapped(rotary_pattern *found, const midge_ir_tensor *tensor) {
    const midge_ir_node *node = midge_match_writer(&found->match, tensor, TFL_OP_CONCATENATION);
    return joins_two_on_last_axis(node) && match_half(found, node->inputs[1], 0) &&
           match_half(found, midge_match_negation(&found->match, node->inputs[0]), 1);
}

// `side` says which input of the ADD has the sines.
static bool match_rotary_sum(rotary_pattern *found, const midge_ir_node *node, uint32_t side) {
    *found = (rotary_pattern){midge_match_start(node)};
    const midge_ir_node *product =
        midge_match_writer(&found->match, node->inputs[side], TFL_OP_MUL);
    for (uint32_t factor = 0; product && factor < 2; factor++) {
        rotary_pattern trial = *found;
        if (!match_swapped(&trial, product->inputs[factor]))
            continue;
        *found = trial;
        found->sines = product->inputs[!factor];
        found->cosines = midge_match_factor(&found->match, node->inputs[!side], found->x);
        return found->cosines && midge_shape_from_end(&found->cosines->shape, 0) ==
                                     midge_shape_from_end(&found->x->shape, 0);
    }
    return false;
}

// Returns t if the tensor is t times a half of x, and otherwise NULL.
static midge_ir_tensor *match_table(rotary_pattern *found, const midge_ir_tensor *tensor,
                                    uint32_t which) {
    rotary_pattern start = *found;
    const midge_ir_node *product = midge_match_writer(&start.match, tensor, TFL_OP_MUL);
    for (uint32_t factor = 0; product && factor < 2; factor++) {
        rotary_pattern trial = start;
        if (match_half(&trial, product->inputs[factor], which)) {
            *found = trial;
            return product->inputs[!factor];
        }
    }
    return NULL;
}

// `side` says which input of the ADD has the sines.
static bool match_concatenation(rotary_pattern *found, const midge_ir_node *node, uint32_t side) {
    *found = (rotary_pattern){midge_match_start(node)};
    const midge_ir_node *first = midge_match_writer(&found->match, node->inputs[0], TFL_OP_SUB);
    const midge_ir_node *second = midge_match_writer(&found->match, node->inputs[1], TFL_OP_ADD);
    midge_ir_tensor *cosines = first && second ? match_table(found, first->inputs[0], 0) : NULL;
    midge_ir_tensor *sines = cosines ? match_table(found, first->inputs[1], 1) : NULL;
    if (!sines || match_table(found, second->inputs[side], 0) != sines ||
        match_table(found, second->inputs[!side], 1) != cosines)
        return false;
    found->cosines = cosines;
    found->sines = sines;
    return midge_shape_from_end(&cosines->shape, 0) ==
           midge_shape_from_end(&found->x->shape, 0) / 2;
}

void midge_fuse_rotary(midge_ir *ir, midge_ir_node *node) {
    rotary_pattern found;
    const bool matches =
        midge_is_replaceable(node, TFL_OP_ADD)
            ? match_rotary_sum(&found, node, 0) || match_rotary_sum(&found, node, 1)
            : joins_two_on_last_axis(node) &&
                  (match_concatenation(&found, node, 0) || match_concatenation(&found, node, 1));
    if (!matches || found.x->type != MIDGE_FLOAT32 ||
        !midge_shape_equal(&found.x->shape, &node->outputs[0]->shape) ||
        !midge_shape_equal(&found.cosines->shape, &found.sines->shape) ||
        !midge_match_is_closed(&found.match))
        return;
    midge_ir_insert_before(ir, node);
    midge_ir_add_fused(ir, midge_op_midge_rotary.def,
                       MIDGE_IR_INPUTS(found.x, found.cosines, found.sines), node->outputs[0],
                       (midge_vector){0});
    midge_ir_remove(ir, node);
}
