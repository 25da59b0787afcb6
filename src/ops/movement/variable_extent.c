#include "ops/movement/variable_extent.h"

static size_t variable_extent_of(const midge_node *node) {
#if MIDGE_HOSTED
    return node->graph->settings->variable_extent;
#else
    (void)node;
    return 0;
#endif
}

static midge_shape shape_in_file(const midge_node *node, midge_tensor tensor) {
    return midge_file_tensor(&node->graph->file, tensor.index).shape;
}

// The only axis on which two shapes differ, or -1.
static int32_t only_differing_axis(const midge_shape *a, const midge_shape *b) {
    int32_t found = -1, count = 0;
    for (int32_t axis = 0; axis < a->rank && a->rank == b->rank; axis++) {
        if (a->dims[axis] != b->dims[axis]) {
            found = axis;
            count++;
        }
    }
    return count == 1 ? found : -1;
}

// The number of elements in the axes from `first` to the last.
static int64_t count_from_axis(const midge_shape *shape, int32_t first) {
    int64_t count = 1;
    for (int32_t axis = first; axis < shape->rank; axis++)
        count = midge_saturate(count * shape->dims[axis]);
    return count;
}

// Finds the axis of `to` that holds the variable extent, given the axis of `from` that does. The
// two must share a range of strides that is as wide as the extent. For example, with an extent of
// 128, axis 0 of [128, 256] becomes axis 0 of [128, 2, 128], and not axis 2. Returns -1 unless just
// one fits.
static int32_t follow_axis(const midge_shape *from, int32_t from_axis, const midge_shape *to,
                           size_t extent) {
    int32_t found = -1, count = 0;
    for (int32_t axis = 0; axis < to->rank; axis++) {
        const int64_t low =
            MIDGE_MAX(count_from_axis(to, axis + 1), count_from_axis(from, from_axis + 1));
        const int64_t high = MIDGE_MIN(count_from_axis(to, axis), count_from_axis(from, from_axis));
        if ((size_t)to->dims[axis] % extent == 0 && low > 0 && high > low &&
            (uint64_t)(high / low) >= extent) {
            found = axis;
            count++;
        }
    }
    return count == 1 ? found : -1;
}

void midge_shorten_reshape(const midge_node *node, midge_shape *wanted) {
    const size_t extent = variable_extent_of(node);
    if (!extent)
        return;
    const midge_tensor input = midge_node_input(node, 0);
    const int64_t count = count_from_axis(&input.shape, 0);
    // This is negative if the shape has an axis of -1, which may not be the one to shorten.
    const int64_t wanted_count = count_from_axis(wanted, 0);
    if (count == 0 || (wanted_count >= 0 && wanted_count <= count))
        return;
    const midge_shape from = shape_in_file(node, input);
    midge_shape to = shape_in_file(node, midge_node_output(node, 0));
    // A rewritten model declares the shortened shapes, so `to` is then right as it is.
    const int32_t from_axis = only_differing_axis(&from, &input.shape);
    const int32_t axis = from_axis < 0 ? -1 : follow_axis(&from, from_axis, &to, extent);
    if (axis >= 0)
        to.dims[axis] = midge_saturate((int64_t)to.dims[axis] * input.shape.dims[from_axis] /
                                       MIDGE_MAX(from.dims[from_axis], 1));
    if (count_from_axis(&to, 0) == count)
        *wanted = to;
}

void midge_shorten_slice(const midge_node *node, int32_t axis, int32_t *start, int32_t *count) {
    const size_t extent = variable_extent_of(node);
    if (!extent)
        return;
    const midge_tensor input = midge_node_input(node, 0);
    const midge_shape from = shape_in_file(node, input);
    const int32_t length = input.shape.dims[axis];
    const int64_t end = (int64_t)*start + *count;
    // A rewritten model declares the shortened length.
    if (end <= length || (uint64_t)end % extent || from.rank != input.shape.rank ||
        (from.dims[axis] != end && from.dims[axis] != length))
        return;
    if (*start == 0)
        *count = length;
    else if (*count == 1)
        *start = length - 1;
}
