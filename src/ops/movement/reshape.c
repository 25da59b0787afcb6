// RESHAPE and SQUEEZE: the same bytes under a new shape.

#include "ops/op.h"

static midge_status shape_from(midge_node *node, midge_vector dims, midge_shape *shape) {
    if (dims.count > MIDGE_MAX_RANK)
        return midge_unsupported(node, "asks for rank %u, and the limit is %d",
                                 (unsigned)dims.count, MIDGE_MAX_RANK);
    *shape = (midge_shape){.rank = (int32_t)dims.count};
    for (uint32_t axis = 0; axis < dims.count; axis++)
        shape->dims[axis] = midge_vector_int32(dims, axis);
    return MIDGE_OK;
}

// The shape is in the second input, or in old models in the options, or else only in the output.
static midge_status read_wanted_shape(midge_node *node, midge_shape *shape) {
    midge_tensor given = midge_node_input(node, 1);
    if (given.type == MIDGE_INT32 && given.shape.rank == 1) {
        MIDGE_TRY(midge_node_read(node, &given));
        return shape_from(node, (midge_vector){given.data, (uint32_t)given.shape.dims[0]}, shape);
    }
    const midge_vector option = midge_vector_option(node, TFL_RESHAPE_OPTIONS_NEW_SHAPE);
    if (!option.items) {
        *shape = midge_node_output(node, 0).shape;
        return MIDGE_OK;
    }
    const bool old_scalar = option.count == 1 && midge_vector_int32(option, 0) == 0;
    return shape_from(node, (midge_vector){option.items, old_scalar ? 0 : option.count}, shape);
}

typedef struct {
    int64_t product; // Of the positive extents, saturated.
    bool is_empty;
} volume;

static volume volume_of(const midge_shape *shape) {
    volume result = {1, false};
    for (int32_t axis = 0; axis < shape->rank; axis++) {
        result.product = midge_saturate(result.product * MIDGE_MAX(shape->dims[axis], 1));
        result.is_empty |= shape->dims[axis] == 0;
    }
    return result;
}

static midge_status prepare_reshape(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    midge_shape wanted;
    MIDGE_TRY(read_wanted_shape(node, &wanted));

    // One extent may be -1, for whatever is left. Empty axes on both sides cancel out.
    const volume have = volume_of(&input.shape);
    const volume named = volume_of(&wanted);
    const int32_t rest =
        have.is_empty && !named.is_empty ? 0 : (int32_t)(have.product / named.product);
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
        return midge_invalid_tensor(node, &input, "has shape %s, which cannot become %s",
                                    midge_shape_text(&input.shape).text,
                                    midge_shape_text(&wanted).text);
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
            return midge_invalid_tensor(node, &input, "has shape %s, so axis %d cannot be squeezed",
                                        midge_shape_text(&input.shape).text, (int)axis);
        may_go |= 1u << axis;
    }
    midge_shape shape = {0};
    for (int32_t axis = 0; axis < input.shape.rank; axis++) {
        if (input.shape.dims[axis] != 1 || !(may_go >> axis & 1))
            shape.dims[shape.rank++] = input.shape.dims[axis];
    }
    return midge_node_set_output(node, 0, input.type, &shape);
}

static midge_status lower(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    return midge_emit_same_bytes(node, &output, &input);
}

static const midge_op_def reshape = {TFL_OP_RESHAPE, {1, 2, 1}, .prepare = prepare_reshape};
static const midge_op_def squeeze = {TFL_OP_SQUEEZE, {1, 1, 1}, .prepare = prepare_squeeze};

const midge_operator midge_op_reshape = {&reshape, MIDGE_SET_PLAIN, .lower = lower};
const midge_operator midge_op_squeeze = {&squeeze, MIDGE_SET_PLAIN, .lower = lower};
