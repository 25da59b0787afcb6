// WHERE: the coordinates of each element whose real value is not zero, in row-major order.

#include "numeric/real.h"
#include "ops/op.h"

static bool is_true(const midge_tensor *input, int32_t index) {
    return input->type == MIDGE_FLOAT32
               ? midge_load_real(input->type, input->data, (size_t)index) != 0.0
               : midge_load_integer(input->type, input->data, (size_t)index) != input->zero_point;
}

static midge_status prepare_where(midge_node *node) {
    midge_tensor input = midge_node_input(node, 0);
    MIDGE_TRY(midge_node_read(node, &input));
    const int32_t count = midge_shape_count(&input.shape);
    midge_shape shape = {2, {0, input.shape.rank}};
    for (int32_t i = 0; i < count; i++)
        shape.dims[0] += is_true(&input, i);

    void *data;
    MIDGE_TRY(midge_node_give_output(node, 0, MIDGE_INT64, &shape, 0, &data));
    int64_t *coordinates = data;
    int32_t strides[MIDGE_MAX_RANK];
    midge_shape_strides(&input.shape, 1, strides);
    for (int32_t i = 0; i < count; i++) {
        if (!is_true(&input, i))
            continue;
        for (int32_t axis = 0; axis < input.shape.rank; axis++)
            *coordinates++ = i / strides[axis] % input.shape.dims[axis];
    }
    return MIDGE_OK;
}

// Limits of WHERE: the data decides the output's shape, so it must be constant unless the
// interpreter is on the heap.
static const midge_op_def where = {TFL_OP_WHERE, {1, 1, 1}, .prepare = prepare_where};

const midge_operator midge_op_where = {&where, MIDGE_SET(MIDGE_BOOL) | MIDGE_SET_F32 |
                                                   MIDGE_SET_SIGNED | MIDGE_SET_UNSIGNED};
