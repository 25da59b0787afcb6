// SELECT and SELECT_V2.

#include "ops/elementwise/binary.h"
#include "ops/elementwise/comparison.h"

// SELECT aligns its condition with the first axes of the values, and SELECT_V2 with the last axes.
static midge_shape condition_shape(const midge_node *node) {
    midge_shape shape = midge_node_input_shape(node, 0);
    const int32_t rank = midge_node_input_shape(node, 1).rank;
    while (node->def->code == TFL_OP_SELECT && shape.rank < rank)
        shape.dims[shape.rank++] = 1;
    return shape;
}

static midge_status check_select_shapes(midge_node *node, const midge_tensor *condition,
                                        const midge_tensor *x, const midge_tensor *y) {
    MIDGE_TRY(midge_expect_shape(node, y, &x->shape));
    const midge_shape first_axis = {MIDGE_MIN(x->shape.rank, 1), {x->shape.dims[0]}};
    if (condition->shape.rank == 0 || midge_shape_equal(&condition->shape, &first_axis))
        return MIDGE_OK;
    return midge_expect_shape(node, condition, &x->shape);
}

static midge_status prepare_select(midge_node *node) {
    const midge_tensor condition = midge_node_input(node, 0);
    const midge_tensor x = midge_node_input(node, 1);
    const midge_tensor y = midge_node_input(node, 2);
    MIDGE_TRY(midge_expect_type(node, &condition, MIDGE_BOOL));
    MIDGE_TRY(midge_expect_type(node, &y, x.type));

    // Converters mix scalars with shapes such as [1]. If every tensor has one element, keep the
    // output's declared shape.
    midge_shape shape = midge_node_output_shape(node, 0);
    const size_t size = midge_type_size(x.type);
    if (condition.bytes == 1 && x.bytes == size && y.bytes == size &&
        midge_shape_count(&shape) == 1)
        return midge_node_set_output(node, 0, x.type, &shape);

    if (node->def->code == TFL_OP_SELECT) {
        MIDGE_TRY(check_select_shapes(node, &condition, &x, &y));
        shape = x.shape;
    } else {
        MIDGE_TRY(midge_broadcast_inputs(node, &shape));
    }
    return midge_node_set_output(node, 0, x.type, &shape);
}

midge_loop midge_select_loop(const midge_node *node) {
    const midge_tensor output = midge_node_output(node, 0);
    const midge_shape condition = condition_shape(node);
    const midge_shape x = midge_node_input_shape(node, 1);
    const midge_shape y = midge_node_input_shape(node, 2);
    midge_loop loop;
    midge_broadcast_loop(&output.shape, (const midge_shape *[]){&condition, &x, &y}, 3, &loop);
    return loop;
}

static midge_status lower_select(midge_node *node) {
    const midge_select_params params = {midge_type_size(midge_node_output_type(node, 0)),
                                        midge_select_loop(node)};
    return midge_emit_plain(node, &midge_step_select, &params,
                            sizeof params - midge_loop_unused_bytes(&params.loop));
}

static const midge_op_def select_v1 = {TFL_OP_SELECT,
                                       {3, 3, 1},
                                       .data_input = 1,
                                       .prepare = prepare_select,
                                       .copied_inputs = MIDGE_COPIES(1) | MIDGE_COPIES(2)};
static const midge_op_def select_v2 = {TFL_OP_SELECT_V2,
                                       {3, 3, 1},
                                       .data_input = 1,
                                       .prepare = prepare_select,
                                       .copied_inputs = MIDGE_COPIES(1) | MIDGE_COPIES(2)};

const midge_operator midge_op_select = {&select_v1, MIDGE_SET_PLAIN, .lower = lower_select};
const midge_operator midge_op_select_v2 = {&select_v2, MIDGE_SET_PLAIN, .lower = lower_select};
