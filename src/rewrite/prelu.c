// Replaces SELECT(x > 0, x, slopes * x), as PyTorch's PReLU is exported, with PRELU.

#include "base/shape.h"
#include "rewrite/match.h"
#include "rewrite/passes.h"

// Whether `condition` is x > 0 or x >= 0. The two differ only in the sign of a zero.
static bool match_positive(midge_match *match, const midge_ir_tensor *condition,
                           const midge_ir_tensor *x) {
    const midge_ir_node *test = midge_match_writer(match, condition, TFL_OP_GREATER);
    test = test ? test : midge_match_writer(match, condition, TFL_OP_GREATER_EQUAL);
    float bound;
    return test && test->inputs[0] == x && midge_is_scalar(test->inputs[1], &bound) && bound == 0;
}

// What `product` multiplies x by, or NULL.
static midge_ir_tensor *match_slopes(midge_match *match, const midge_ir_tensor *product,
                                     const midge_ir_tensor *x) {
    const midge_ir_node *multiply = midge_match_writer(match, product, TFL_OP_MUL);
    if (!multiply || (multiply->inputs[0] != x && multiply->inputs[1] != x))
        return NULL;
    return multiply->inputs[multiply->inputs[0] == x];
}

void midge_fuse_prelu(midge_ir *ir, midge_ir_node *node) {
    if (!midge_is_plain(node, TFL_OP_SELECT) && !midge_is_plain(node, TFL_OP_SELECT_V2))
        return;
    midge_match match = midge_match_start(node);
    midge_ir_tensor *x = node->inputs[1], *result = node->outputs[0];
    midge_ir_tensor *slopes = match_slopes(&match, node->inputs[2], x);
    if (!slopes || x->type != MIDGE_FLOAT32 || !match_positive(&match, node->inputs[0], x) ||
        !midge_shape_equal(&x->shape, &result->shape) || !midge_match_is_closed(&match))
        return;
    midge_ir_insert_before(ir, node);
    midge_ir_add(ir, TFL_OP_PRELU, MIDGE_IR_INPUTS(x, slopes), result);
    midge_ir_remove(ir, node);
}
