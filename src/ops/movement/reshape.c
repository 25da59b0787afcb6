// RESHAPE, SQUEEZE, EXPAND_DIMS and BITCAST: the same bytes under a new shape.

#include "ops/movement/axes.h"
#include "ops/movement/mover.h"
#include "ops/movement/variable_extent.h"

// The new shape comes from the second input. Old models have it in the options instead. With
// neither, it is the output's declared shape.
static midge_status read_wanted_shape(midge_node *node, midge_shape *shape) {
    const midge_tensor given = midge_node_input(node, 1);
    if (given.type == MIDGE_INT32 && given.shape.rank == 1)
        return midge_read_extents(node, 1, shape);
    const midge_vector option = midge_vector_option(node, TFL_RESHAPE_OPTIONS_NEW_SHAPE);
    if (!option.items) {
        *shape = midge_node_output_shape(node, 0);
        return MIDGE_OK;
    }
    if (option.count > MIDGE_MAX_RANK)
        return midge_unsupported(node, "asks for rank %u, and the limit is %d",
                                 (unsigned)option.count, MIDGE_MAX_RANK);
    const bool old_scalar = option.count == 1 && midge_vector_int32(option, 0) == 0;
    *shape = (midge_shape){0};
    for (uint32_t axis = 0; axis < option.count && !old_scalar; axis++)
        midge_shape_append(shape, midge_vector_int32(option, axis));
    return MIDGE_OK;
}

typedef struct {
    int32_t product; // Of the positive extents, saturated.
    bool is_empty;
} volume;

static volume volume_of(const midge_shape *shape) {
    volume result = {1, false};
    for (int32_t axis = 0; axis < shape->rank; axis++) {
        result.product = midge_saturate((int64_t)result.product * MIDGE_MAX(shape->dims[axis], 1));
        result.is_empty |= shape->dims[axis] == 0;
    }
    return result;
}

static midge_status prepare_reshape(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    midge_shape wanted;
    MIDGE_TRY(read_wanted_shape(node, &wanted));
    if (MIDGE_HOSTED)
        midge_shorten_reshape(node, &wanted);

    // One extent may be -1, and is inferred from the element count. If both shapes have an extent
    // of 0, it is inferred from their other extents.
    const volume have = volume_of(&input.shape);
    const volume named = volume_of(&wanted);
    const int32_t rest = have.is_empty && !named.is_empty ? 0 : have.product / named.product;
    midge_shape shape = wanted;
    int32_t open_axes = 0;
    for (int32_t axis = 0; axis < shape.rank; axis++) {
        if (shape.dims[axis] == -1) {
            shape.dims[axis] = rest;
            open_axes++;
        }
    }
    const volume got = volume_of(&shape);
    if (open_axes > 1 || got.is_empty != have.is_empty ||
        (!got.is_empty && got.product != have.product))
        return midge_invalid_tensor(node, &input, "has shape %p, which cannot become %p",
                                    midge_as_text(&input.shape), midge_as_text(&wanted));
    return midge_node_set_output(node, 0, input.type, &shape);
}

static midge_status prepare_squeeze(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_vector listed = midge_vector_option(node, TFL_SQUEEZE_OPTIONS_SQUEEZE_DIMS);
    uint32_t may_go = listed.count ? 0 : UINT32_MAX;
    for (uint32_t i = 0; i < listed.count; i++) {
        int32_t axis = midge_vector_int32(listed, i);
        MIDGE_TRY(midge_resolve_axis(node, &input, &axis));
        if (input.shape.dims[axis] != 1)
            return midge_invalid_tensor(node, &input, "has shape %p, so axis %d cannot be squeezed",
                                        midge_as_text(&input.shape), (int)axis);
        may_go |= 1u << axis;
    }
    midge_shape shape = {0};
    for (int32_t axis = 0; axis < input.shape.rank; axis++) {
        if (input.shape.dims[axis] != 1 || !(may_go >> axis & 1))
            shape.dims[shape.rank++] = input.shape.dims[axis];
    }
    return midge_node_set_output(node, 0, input.type, &shape);
}

static midge_status prepare_expand_dims(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    int32_t axis;
    midge_shape shape;
    MIDGE_TRY(midge_read_list(node, 1, 1, &axis));
    MIDGE_TRY(midge_insert_axis(node, &input, &axis, 1, &shape));
    return midge_node_set_output(node, 0, input.type, &shape);
}

// If the element sizes differ, the tensor with smaller elements has an extra last axis. For
// example, int32 [n] becomes int8 [n, 4].
static midge_status prepare_bitcast(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    if (!midge_type_in(output.type, MIDGE_SET_PLAIN))
        return midge_unsupported_tensor(node, &output, "has type %s, which is not whole bytes",
                                        midge_type_name(output.type));
    const int32_t from = (int32_t)midge_type_size(input.type);
    const int32_t to = (int32_t)midge_type_size(output.type);
    midge_shape shape = input.shape;
    if (from > to) {
        midge_shape_append(&shape, from / to);
    } else if (from < to) {
        if (midge_shape_from_end(&shape, 0) != to / from)
            return midge_invalid_tensor(node, &input, "has shape %p, expected a last axis of %d",
                                        midge_as_text(&shape), (int)(to / from));
        shape.rank--;
    }
    return midge_node_set_output(node, 0, output.type, &shape);
}

static midge_status lower_reshape(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    if (midge_type_size(output.type) <= midge_type_size(input.type))
        return midge_emit_same_bytes(node, &output, &input);
    // Copy rather than alias, because the input may not be aligned for the larger elements.
    const midge_operand from = midge_operand_of(node, &input);
    return midge_emit_bytes(node, from, midge_operand_of(node, &output), output.bytes);
}

// Strings -----------------------------------------------------------------------------------------

static midge_status move_reshape(midge_node *node, midge_move_operands *ends) {
    return midge_emit_bytes(node, ends->from.start, ends->to.start,
                            midge_shape_bytes(&ends->output, ends->type));
}

static midge_status reshape_strings(midge_node *node) {
    MIDGE_TRY(prepare_reshape(node));
    return midge_move_strings(node, move_reshape);
}

static midge_status squeeze_strings(midge_node *node) {
    MIDGE_TRY(prepare_squeeze(node));
    return midge_move_strings(node, move_reshape);
}

static midge_status expand_strings(midge_node *node) {
    MIDGE_TRY(prepare_expand_dims(node));
    return midge_move_strings(node, move_reshape);
}

static const midge_op_def reshape = {
    TFL_OP_RESHAPE, {1, 2, 1}, .prepare = prepare_reshape, .copied_inputs = MIDGE_COPIES(0)};
static const midge_op_def reshape_string = {TFL_OP_RESHAPE, {1, 2, 1}, .prepare = reshape_strings};
static const midge_op_def squeeze = {
    TFL_OP_SQUEEZE, {1, 1, 1}, .prepare = prepare_squeeze, .copied_inputs = MIDGE_COPIES(0)};
static const midge_op_def squeeze_string = {TFL_OP_SQUEEZE, {1, 1, 1}, .prepare = squeeze_strings};
static const midge_op_def expand_dims = {TFL_OP_EXPAND_DIMS,
                                         {2, 2, 1},
                                         .prepare = prepare_expand_dims,
                                         .copied_inputs = MIDGE_COPIES(0)};
static const midge_op_def expand_string = {
    TFL_OP_EXPAND_DIMS, {2, 2, 1}, .prepare = expand_strings};
static const midge_op_def bitcast = {TFL_OP_BITCAST, {1, 1, 1}, .prepare = prepare_bitcast};

const midge_operator midge_op_reshape = {&reshape, MIDGE_SET_MOVABLE, .lower = lower_reshape};
const midge_operator midge_op_reshape_string = {&reshape_string, .types = MIDGE_SET(MIDGE_STRING)};
const midge_operator midge_op_squeeze = {&squeeze, MIDGE_SET_MOVABLE, .lower = lower_reshape};
const midge_operator midge_op_squeeze_string = {&squeeze_string, .types = MIDGE_SET(MIDGE_STRING)};
const midge_operator midge_op_expand_dims = {&expand_dims, MIDGE_SET_MOVABLE,
                                             .lower = lower_reshape};
const midge_operator midge_op_expand_dims_string = {&expand_string,
                                                    .types = MIDGE_SET(MIDGE_STRING)};
const midge_operator midge_op_bitcast = {&bitcast, MIDGE_SET_PLAIN, .lower = lower_reshape};
