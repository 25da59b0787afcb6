// SPLIT_V. Its inputs are the data, each output's size, and the axis.

#include "ops/movement/view.h"

typedef struct {
    int32_t axis;
} options;

// Finds what is left for the one size that may be -1.
static midge_status find_remainder(midge_node *node, const midge_tensor *sizes, int32_t extent,
                                   int32_t *remainder) {
    int64_t sum = 0;
    bool has_open_size = false;
    for (int32_t i = 0; i < midge_shape_count(&sizes->shape); i++) {
        const int32_t size = midge_integer_at(sizes, i);
        if (size < -1 || (size == -1 && has_open_size))
            return midge_invalid_tensor(
                node, sizes,
                "has the size %d at position %d: only one may be negative, and it must be -1",
                (int)size, (int)i);
        has_open_size |= size == -1;
        sum += MIDGE_MAX(size, 0);
    }
    if (sum > extent || (sum < extent && !has_open_size))
        return midge_invalid_tensor(node, sizes,
                                    "has sizes that add up to %lld, but the axis has %d",
                                    (long long)sum, (int)extent);
    *remainder = extent - (int32_t)sum;
    return MIDGE_OK;
}

static midge_status prepare(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    midge_tensor sizes = midge_node_input(node, 1);
    midge_tensor axes = midge_node_input(node, 2);
    const int32_t count = (int32_t)node->file.outputs.count;
    MIDGE_TRY(midge_expect_count(node, &sizes, count));
    MIDGE_TRY(midge_expect_count(node, &axes, 1));
    MIDGE_TRY(midge_read_integers(node, &sizes));
    MIDGE_TRY(midge_read_integers(node, &axes));

    int32_t axis = midge_integer_at(&axes, 0);
    int32_t remainder;
    MIDGE_TRY(midge_resolve_axis(node, &input, &axis));
    MIDGE_TRY(find_remainder(node, &sizes, input.shape.dims[axis], &remainder));
    ((options *)node->options)->axis = axis;

    midge_shape shape = input.shape;
    for (int32_t i = 0; i < count; i++) {
        const int32_t size = midge_integer_at(&sizes, i);
        shape.dims[axis] = size == -1 ? remainder : size;
        MIDGE_TRY(midge_node_set_output(node, (uint32_t)i, input.type, &shape));
    }
    return MIDGE_OK;
}

static midge_status lower(midge_node *node) {
    const int32_t axis = ((const options *)node->options)->axis;
    const midge_tensor input = midge_node_input(node, 0);
    midge_view from = midge_view_of(node, &input);
    for (uint32_t i = 0; i < node->file.outputs.count; i++) {
        const midge_tensor output = midge_node_output(node, i);
        const midge_view to = midge_view_of(node, &output);
        MIDGE_TRY(midge_emit_copy(node, input.type, &output.shape, &from, &to));
        from = midge_view_skip(from, axis, output.shape.dims[axis]);
    }
    return MIDGE_OK;
}

static const midge_op_def split_v = {
    TFL_OP_SPLIT_V, {3, 3, MIDGE_ANY_COUNT}, .options_size = sizeof(options), .prepare = prepare};

const midge_operator midge_op_split_v = {&split_v, MIDGE_SET_PLAIN, .lower = lower};
