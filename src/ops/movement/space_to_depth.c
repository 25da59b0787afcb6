// SPACE_TO_DEPTH, which makes each square block of pixels one pixel, and DEPTH_TO_SPACE, its
// inverse.

#include "ops/movement/mover.h"

static bool is_to_depth(const midge_node *node) {
    return node->def->code == TFL_OP_SPACE_TO_DEPTH;
}

static int32_t block_size(const midge_node *node) {
    return midge_option(node, is_to_depth(node) ? TFL_SPACE_TO_DEPTH_OPTIONS_BLOCK_SIZE
                                                : TFL_DEPTH_TO_SPACE_OPTIONS_BLOCK_SIZE);
}

static midge_status prepare_space_to_depth(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const int32_t block = block_size(node);
    MIDGE_TRY(midge_expect_rank(node, &input, 4));
    if (block < 1)
        return midge_invalid(node, "has the block size %d, expected at least 1", (int)block);

    midge_shape shape = input.shape;
    for (int32_t axis = 1; axis <= 2; axis++) {
        int32_t *shrinking = &shape.dims[is_to_depth(node) ? axis : 3];
        int32_t *growing = &shape.dims[is_to_depth(node) ? 3 : axis];
        if (*shrinking % block != 0)
            return midge_invalid_tensor(node, &input,
                                        "has shape %p, expected whole blocks of %d by %d",
                                        midge_as_text(&input.shape), (int)block, (int)block);
        *shrinking /= block;
        *growing = midge_saturate((int64_t)*growing * block);
    }
    return midge_node_set_output(node, 0, input.type, &shape);
}

// Both operators are a transpose of two axes: the block within a row, and the row within a block.
static midge_status move_space_to_depth(midge_node *node, midge_move_operands *ends) {
    const int32_t *deep = (is_to_depth(node) ? &ends->output : &ends->input)->dims;
    const int32_t block = block_size(node);
    const midge_shape by_row = {4, {deep[0] * deep[1], block, deep[2], deep[3] / block}};
    const midge_shape by_block = {4, {deep[0] * deep[1], deep[2], block, deep[3] / block}};
    const midge_shape *box = is_to_depth(node) ? &by_block : &by_row;

    const midge_view to = midge_view_at(ends->to.start, ends->type, box);
    const midge_view dense =
        midge_view_at(ends->from.start, ends->type, is_to_depth(node) ? &by_row : &by_block);
    midge_view from = dense;
    from.strides[1] = dense.strides[2];
    from.strides[2] = dense.strides[1];
    return midge_emit_copy(node, ends->type, box, &from, &to);
}

static midge_status lower_space_to_depth(midge_node *node) {
    return midge_move_elements(node, move_space_to_depth);
}

static const midge_op_def to_depth = {TFL_OP_SPACE_TO_DEPTH,
                                      {1, 1, 1},
                                      .prepare = prepare_space_to_depth,
                                      .copied_inputs = MIDGE_COPIES(0)};
static const midge_op_def depth_to_space = {TFL_OP_DEPTH_TO_SPACE,
                                            {1, 1, 1},
                                            .prepare = prepare_space_to_depth,
                                            .copied_inputs = MIDGE_COPIES(0)};

const midge_operator midge_op_space_to_depth = {&to_depth, MIDGE_SET_PLAIN,
                                                .lower = lower_space_to_depth};
const midge_operator midge_op_depth_to_space = {&depth_to_space, MIDGE_SET_PLAIN,
                                                .lower = lower_space_to_depth};
