// SHAPE, RANK and BROADCAST_ARGS. SHAPE and RANK are computed in `prepare`, so that arithmetic on
// shapes is constant-folded.

#include "ops/op.h"
#include "steps/movement/broadcast_args.h"

static midge_status give_integer_output(midge_node *node, const midge_shape *shape,
                                        const int32_t *values) {
    const midge_tensor output = midge_node_output(node, 0);
    void *data;
    if (output.type != MIDGE_INT64)
        MIDGE_TRY(midge_expect_type(node, &output, MIDGE_INT32));
    MIDGE_TRY(midge_node_give_output(node, 0, output.type, shape, 0, &data));
    for (int32_t i = 0; i < midge_shape_count(shape); i++)
        midge_store_integer(output.type, data, (size_t)i, values[i]);
    return MIDGE_OK;
}

static midge_status give_shape(midge_node *node) {
    const midge_shape input = midge_node_input_shape(node, 0);
    return give_integer_output(node, &(midge_shape){1, {input.rank}}, input.dims);
}

static midge_status give_rank(midge_node *node) {
    const midge_shape input = midge_node_input_shape(node, 0);
    return give_integer_output(node, &(midge_shape){0}, &input.rank);
}

static midge_status prepare_broadcast_args(midge_node *node) {
    const midge_tensor a = midge_node_input(node, 0);
    const midge_tensor b = midge_node_input(node, 1);
    MIDGE_TRY(midge_expect_rank(node, &a, 1));
    MIDGE_TRY(midge_expect_rank(node, &b, 1));
    MIDGE_TRY(midge_expect_type(node, &b, a.type));
    return midge_node_set_output(node, 0, a.type, a.bytes > b.bytes ? &a.shape : &b.shape);
}

static midge_status lower_broadcast_args(midge_node *node) {
    const midge_tensor a = midge_node_input(node, 0);
    const midge_tensor b = midge_node_input(node, 1);
    const midge_broadcast_args_params params = {a.type, {a.shape.dims[0], b.shape.dims[0]}};
    return midge_emit_plain(node, &midge_step_broadcast_args, &params, sizeof params);
}

static const midge_op_def shape_def = {TFL_OP_SHAPE, {1, 1, 1}, .prepare = give_shape};
static const midge_op_def rank_def = {TFL_OP_RANK, {1, 1, 1}, .prepare = give_rank};
static const midge_op_def broadcast_args = {
    TFL_OP_BROADCAST_ARGS, {2, 2, 1}, .prepare = prepare_broadcast_args};

const midge_operator midge_op_shape = {.def = &shape_def};
const midge_operator midge_op_rank = {.def = &rank_def};
const midge_operator midge_op_broadcast_args = {&broadcast_args,
                                                MIDGE_SET(MIDGE_INT32) | MIDGE_SET(MIDGE_INT64),
                                                .lower = lower_broadcast_args};
