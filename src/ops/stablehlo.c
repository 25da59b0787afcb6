#include "ops/stablehlo.h"

midge_status midge_read_attribute(midge_node *node, midge_attribute attribute, int32_t count,
                                  int32_t least, int32_t *values) {
    const midge_vector listed = midge_vector_option(node, attribute.field);
    if (listed.count != (uint32_t)count)
        return midge_invalid(node, "has %u values in %s, expected %d", (unsigned)listed.count,
                             attribute.name, (int)count);
    for (size_t i = 0; i < listed.count; i++) {
        const int64_t value = midge_load_integer(MIDGE_INT64, listed.items, i);
        if (value < least || value > INT32_MAX)
            return midge_invalid(node, "has %lld in %s, expected from %d to %d", (long long)value,
                                 attribute.name, (int)least, (int)INT32_MAX);
        values[i] = (int32_t)value;
    }
    return MIDGE_OK;
}

midge_status midge_read_attribute_or(midge_node *node, midge_attribute attribute, int32_t count,
                                     int32_t least, int32_t otherwise, int32_t *values) {
    if (midge_vector_option(node, attribute.field).count)
        return midge_read_attribute(node, attribute, count, least, values);
    for (int32_t i = 0; i < count; i++)
        values[i] = otherwise;
    return MIDGE_OK;
}

midge_status midge_read_axis_list(midge_node *node, midge_field field, const midge_tensor *tensor,
                                  midge_axis_list *list) {
    const midge_vector listed = midge_vector_option(node, field);
    *list = (midge_axis_list){0};
    for (uint32_t i = 0; i < listed.count; i++) {
        int32_t axis = midge_saturate(midge_load_integer(MIDGE_INT64, listed.items, i));
        MIDGE_TRY(midge_resolve_axis(node, tensor, &axis));
        if (list->set >> axis & 1)
            return midge_invalid_tensor(node, tensor, "has axis %d named twice", (int)axis);
        list->set |= 1u << axis;
        list->axes[list->count++] = axis;
    }
    return MIDGE_OK;
}

midge_status midge_read_index_vectors(midge_node *node, midge_field vector_axis,
                                      midge_field indexed_axes, midge_index_vectors *vectors) {
    const midge_tensor data = midge_node_input(node, 0);
    const midge_tensor indices = midge_node_input(node, 1);
    MIDGE_TRY(midge_expect_type(node, &indices, midge_index_type(&indices)));
    int32_t axis = midge_saturate(
        midge_table_integer(midge_file_options(&node->file, vector_axis), vector_axis));
    *vectors = (midge_index_vectors){.windows = indices.shape};
    midge_shape *windows = &vectors->windows;
    midge_shape_strides(windows, 1, vectors->strides);

    // If the vector axis equals the rank, each index is a vector of length 1.
    int32_t length = 1;
    if (axis != windows->rank) {
        MIDGE_TRY(midge_resolve_axis(node, &indices, &axis));
        length = windows->dims[axis];
        vectors->stride = vectors->strides[axis];
        for (windows->rank--; axis < windows->rank; axis++) {
            windows->dims[axis] = windows->dims[axis + 1];
            vectors->strides[axis] = vectors->strides[axis + 1];
        }
    }

    MIDGE_TRY(midge_read_axis_list(node, indexed_axes, &data, &vectors->indexed));
    if (vectors->indexed.count != length)
        return midge_invalid_tensor(node, &indices, "has vectors of %d indices for %d axes",
                                    (int)length, (int)vectors->indexed.count);
    return MIDGE_OK;
}
