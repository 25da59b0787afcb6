#include "ops/movement/axes.h"

void midge_shape_append(midge_shape *shape, int32_t extent) {
    if (shape->rank < MIDGE_MAX_RANK)
        shape->dims[shape->rank] = extent;
    shape->rank++;
}

void midge_shape_append_axes(midge_shape *shape, const midge_shape *source, int32_t first,
                             int32_t end) {
    for (int32_t axis = first; axis < end; axis++)
        midge_shape_append(shape, source->dims[axis]);
}

midge_shape midge_shape_without(const midge_shape *shape, int32_t axis) {
    midge_shape rest = {0};
    midge_shape_append_axes(&rest, shape, 0, axis);
    midge_shape_append_axes(&rest, shape, axis + 1, shape->rank);
    return rest;
}

midge_status midge_insert_axis(midge_node *node, const midge_tensor *tensor, int32_t *axis,
                               int32_t extent, midge_shape *shape) {
    const int32_t rank = tensor->shape.rank;
    if (*axis < -1 - rank || *axis > rank)
        return midge_invalid_tensor(node, tensor, "has shape %p, so axis %d cannot be added",
                                    midge_as_text(&tensor->shape), (int)*axis);
    *axis += *axis < 0 ? rank + 1 : 0;
    *shape = (midge_shape){0};
    midge_shape_append_axes(shape, &tensor->shape, 0, *axis);
    midge_shape_append(shape, extent);
    midge_shape_append_axes(shape, &tensor->shape, *axis, rank);
    return MIDGE_OK;
}

midge_status midge_expect_indices(midge_node *node, const midge_tensor *tensor) {
    return midge_type_in(tensor->type, MIDGE_SET_SIGNED)
               ? MIDGE_OK
               : midge_expect_type(node, tensor, MIDGE_INT32);
}

midge_status midge_read_list(midge_node *node, uint32_t position, int32_t count, int32_t *list) {
    midge_tensor given = midge_node_input(node, position);
    MIDGE_TRY(midge_expect_count(node, &given, count));
    MIDGE_TRY(midge_read_integers(node, &given));
    for (int32_t i = 0; i < count; i++)
        list[i] = midge_integer_at(&given, i);
    return MIDGE_OK;
}

midge_status midge_read_list_from(midge_node *node, uint32_t position, int32_t count, int32_t least,
                                  int32_t *list) {
    const midge_tensor given = midge_node_input(node, position);
    MIDGE_TRY(midge_read_list(node, position, count, list));
    for (int32_t i = 0; i < count; i++) {
        if (list[i] < least)
            return midge_invalid_tensor(node, &given, "has %d at position %d, expected at least %d",
                                        (int)list[i], (int)i, (int)least);
    }
    return MIDGE_OK;
}

midge_status midge_read_extents(midge_node *node, uint32_t position, midge_shape *shape) {
    const midge_tensor given = midge_node_input(node, position);
    MIDGE_TRY(midge_expect_rank(node, &given, 1));
    *shape = (midge_shape){.rank = given.shape.dims[0]};
    if (shape->rank > MIDGE_MAX_RANK)
        return midge_unsupported(node, "asks for rank %d, and the limit is %d", (int)shape->rank,
                                 MIDGE_MAX_RANK);
    return midge_read_list(node, position, shape->rank, shape->dims);
}
