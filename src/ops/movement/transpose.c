// TRANSPOSE. The second input gives, for each axis of the output, the input's axis.

#include "ops/movement/view.h"

typedef struct {
    int32_t sources[MIDGE_MAX_RANK];
} options;

static midge_status prepare(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    midge_tensor permutation = midge_node_input(node, 1);
    MIDGE_TRY(midge_expect_count(node, &permutation, input.shape.rank));
    MIDGE_TRY(midge_read_integers(node, &permutation));

    int32_t *sources = ((options *)node->options)->sources;
    midge_shape shape = {.rank = input.shape.rank};
    uint32_t seen = 0;
    for (int32_t axis = 0; axis < shape.rank; axis++) {
        sources[axis] = midge_integer_at(&permutation, axis);
        MIDGE_TRY(midge_resolve_axis(node, &input, &sources[axis]));
        if (seen >> sources[axis] & 1)
            return midge_invalid_tensor(node, &permutation, "names axis %d twice",
                                        (int)sources[axis]);
        seen |= 1u << sources[axis];
        shape.dims[axis] = input.shape.dims[sources[axis]];
    }
    return midge_node_set_output(node, 0, input.type, &shape);
}

static midge_status lower(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    const midge_view whole = midge_view_of(node, &input);
    const midge_view to = midge_view_of(node, &output);
    midge_view from = whole;
    for (int32_t axis = 0; axis < output.shape.rank; axis++)
        from.strides[axis] = whole.strides[((const options *)node->options)->sources[axis]];
    return midge_emit_copy(node, input.type, &output.shape, &from, &to);
}

static const midge_op_def transpose = {
    TFL_OP_TRANSPOSE, {2, 2, 1}, .options_size = sizeof(options), .prepare = prepare};

const midge_operator midge_op_transpose = {&transpose, MIDGE_SET_PLAIN, .lower = lower};
