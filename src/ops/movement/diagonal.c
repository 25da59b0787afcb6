// MATRIX_DIAG and MATRIX_SET_DIAG. The last two axes of the output are matrices.

#include "ops/movement/axes.h"
#include "ops/movement/background.h"
#include "ops/movement/view.h"

static midge_shape diagonals_of(const midge_shape *matrices) {
    midge_shape shape = midge_shape_without(matrices, matrices->rank - 1);
    shape.dims[shape.rank - 1] =
        MIDGE_MIN(midge_shape_from_end(matrices, 0), midge_shape_from_end(matrices, 1));
    return shape;
}

static midge_status copy_diagonals(midge_node *node, uint32_t position) {
    const midge_tensor output = midge_node_output(node, 0);
    const midge_shape box = diagonals_of(&output.shape);
    const midge_view from = midge_view_at(midge_input_operand(node, position), output.type, &box);
    midge_view to = midge_view_of(node, &output);
    // Skip a diagonal of one element: the sum of the strides could overflow 32 bits.
    if (box.dims[box.rank - 1] > 1)
        to.strides[box.rank - 1] += to.strides[box.rank];
    return midge_emit_copy(node, output.type, &box, &from, &to);
}

static midge_status prepare_diag(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    MIDGE_TRY(midge_expect_min_rank(node, &input, 1));
    midge_shape shape = input.shape;
    midge_shape_append(&shape, midge_shape_from_end(&input.shape, 0));
    MIDGE_TRY(midge_node_set_output(node, 0, input.type, &shape));
    return midge_expect_real_zero(node);
}

static midge_status lower_diag(midge_node *node) {
    MIDGE_TRY(midge_fill_with_real_zero(node));
    return copy_diagonals(node, 0);
}

static midge_status prepare_set_diag(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor diagonals = midge_node_input(node, 1);
    MIDGE_TRY(midge_expect_min_rank(node, &input, 2));
    const midge_shape shape = diagonals_of(&input.shape);
    MIDGE_TRY(midge_expect_type(node, &diagonals, input.type));
    MIDGE_TRY(midge_expect_count(node, &diagonals, midge_shape_count(&shape)));
    return midge_output_like_input(node);
}

static midge_status lower_set_diag(midge_node *node) {
    MIDGE_TRY(midge_fill_with_first_input(node));
    return copy_diagonals(node, 1);
}

static const midge_op_def diag = {
    TFL_OP_MATRIX_DIAG, {1, 1, 1}, .prepare = prepare_diag, .copied_inputs = MIDGE_COPIES(0)};
static const midge_op_def set_diag = {TFL_OP_MATRIX_SET_DIAG,
                                      {2, 2, 1},
                                      .prepare = prepare_set_diag,
                                      .copied_inputs = MIDGE_COPIES(0) | MIDGE_COPIES(1)};

const midge_operator midge_op_matrix_diag = {&diag, MIDGE_SET_PLAIN, .lower = lower_diag};
const midge_operator midge_op_matrix_set_diag = {&set_diag, MIDGE_SET_PLAIN,
                                                 .lower = lower_set_diag};
