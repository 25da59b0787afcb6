// Replaces a TRANSPOSE of the last two axes of a BATCH_MATMUL's right side with the option adj_y.
// The product packs that side anyway, and can transpose it as it does so.

#include "base/shape.h"
#include "numeric/element.h"
#include "rewrite/match.h"
#include "rewrite/passes.h"

static bool swaps_last_axes(const midge_ir_node *transpose) {
    const midge_ir_tensor *order = transpose->inputs[1];
    const int32_t rank = transpose->outputs[0]->shape.rank;
    for (int32_t axis = 0; order->data && axis < rank; axis++) {
        const int32_t wanted = axis < rank - 2 ? axis : axis == rank - 2 ? rank - 1 : rank - 2;
        if ((midge_load_integer(order->type, order->data, (size_t)axis) + rank) % rank != wanted)
            return false;
    }
    return order->data != NULL;
}

static int32_t matrices_in(const midge_ir_tensor *tensor) {
    return midge_shape_product(&tensor->shape, 0, tensor->shape.rank - 2);
}

void midge_use_adjoint(midge_ir *ir, midge_ir_node *node) {
    if (!midge_is_replaceable(node, TFL_OP_BATCH_MATMUL))
        return;
    midge_match match = midge_match_start(node);
    const midge_ir_tensor *right = node->inputs[1];
    const midge_ir_node *transpose = midge_match_writer(&match, right, TFL_OP_TRANSPOSE);
    // A side that is broadcast is packed several times, so it is better transposed once.
    if (!transpose || right->type != MIDGE_FLOAT32 || right == node->inputs[0] ||
        matrices_in(right) != matrices_in(node->outputs[0]) || !swaps_last_axes(transpose) ||
        !midge_match_is_closed(&match))
        return;
    const midge_field adj_y = TFL_BATCH_MAT_MUL_OPTIONS_ADJ_Y;
    midge_ir_set_option(ir, node, (midge_flat_value){adj_y, !midge_ir_option(node, adj_y)});
    midge_ir_set_input(ir, node, 1, transpose->inputs[0]);
}
