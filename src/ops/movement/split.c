// SPLIT, SPLIT_V and UNPACK, whose outputs are consecutive parts of one input along an axis.

#include "ops/movement/axes.h"
#include "ops/movement/view.h"

typedef struct {
    int32_t axis;
} split_options;

static midge_status read_axis(midge_node *node, uint32_t position, const midge_tensor *input) {
    int32_t *axis = &((split_options *)node->options)->axis;
    MIDGE_TRY(midge_read_list(node, position, 1, axis));
    return midge_resolve_axis(node, input, axis);
}

static midge_status set_outputs(midge_node *node, midge_type type, const midge_shape *shape) {
    for (uint32_t i = 0; i < node->file.outputs.count; i++)
        MIDGE_TRY(midge_node_set_output(node, i, type, shape));
    return MIDGE_OK;
}

// Its inputs are the axis and the data.
static midge_status prepare_split(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 1);
    MIDGE_TRY(read_axis(node, 0, &input));
    const int32_t axis = ((const split_options *)node->options)->axis;
    const int32_t count = (int32_t)node->file.outputs.count;
    midge_shape shape = input.shape;
    if (count == 0 || shape.dims[axis] % count != 0)
        return midge_invalid_tensor(node, &input, "has shape %p, so axis %d has no %d equal parts",
                                    midge_as_text(&shape), (int)axis, (int)count);
    shape.dims[axis] /= count;
    return set_outputs(node, input.type, &shape);
}

static midge_status prepare_unpack(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    int32_t axis = midge_option(node, TFL_UNPACK_OPTIONS_AXIS);
    MIDGE_TRY(midge_resolve_axis(node, &input, &axis));
    ((split_options *)node->options)->axis = axis;
    if (node->file.outputs.count != (uint32_t)input.shape.dims[axis])
        return midge_invalid(node, "has %u outputs, expected %d",
                             (unsigned)node->file.outputs.count, (int)input.shape.dims[axis]);
    const midge_shape shape = midge_shape_without(&input.shape, axis);
    return set_outputs(node, input.type, &shape);
}

// Checks the sizes, and finds the size that a -1 stands for. At most one size may be -1.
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

// Its inputs are the data, each output's size, and the axis.
static midge_status prepare_split_v(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    midge_tensor sizes = midge_node_input(node, 1);
    const int32_t count = (int32_t)node->file.outputs.count;
    MIDGE_TRY(midge_expect_count(node, &sizes, count));
    MIDGE_TRY(midge_read_integers(node, &sizes));
    MIDGE_TRY(read_axis(node, 2, &input));

    const int32_t axis = ((const split_options *)node->options)->axis;
    int32_t remainder;
    MIDGE_TRY(find_remainder(node, &sizes, input.shape.dims[axis], &remainder));
    midge_shape shape = input.shape;
    for (int32_t i = 0; i < count; i++) {
        const int32_t size = midge_integer_at(&sizes, i);
        shape.dims[axis] = size == -1 ? remainder : size;
        MIDGE_TRY(midge_node_set_output(node, (uint32_t)i, input.type, &shape));
    }
    return MIDGE_OK;
}

static midge_status lower_split(midge_node *node) {
    return midge_emit_pieces(node, midge_node_input_index(node, node->def->data_input),
                             ((const split_options *)node->options)->axis, false);
}

static const midge_op_def split = {TFL_OP_SPLIT,
                                   {2, 2, MIDGE_ANY_COUNT},
                                   .data_input = 1,
                                   .options_size = sizeof(split_options),
                                   .prepare = prepare_split,
                                   .copied_inputs = MIDGE_COPIES(1)};
static const midge_op_def split_v = {TFL_OP_SPLIT_V,
                                     {3, 3, MIDGE_ANY_COUNT},
                                     .options_size = sizeof(split_options),
                                     .prepare = prepare_split_v,
                                     .copied_inputs = MIDGE_COPIES(0)};
static const midge_op_def unpack = {TFL_OP_UNPACK,
                                    {1, 1, MIDGE_ANY_COUNT},
                                    .options_size = sizeof(split_options),
                                    .prepare = prepare_unpack,
                                    .copied_inputs = MIDGE_COPIES(0)};

const midge_operator midge_op_split = {&split, MIDGE_SET_PLAIN, .lower = lower_split};
const midge_operator midge_op_split_v = {&split_v, MIDGE_SET_PLAIN, .lower = lower_split};
const midge_operator midge_op_unpack = {&unpack, MIDGE_SET_PLAIN, .lower = lower_split};
