// Replaces with PRELU the two ways in which converters write it out:
//
//     SELECT(x > 0, x, slopes * x)          from PyTorch
//     max(x, 0) + slopes * min(x, 0)        from Keras and ONNX

#include "base/shape.h"
#include "rewrite/match.h"
#include "rewrite/passes.h"

typedef struct {
    midge_match match;
    midge_ir_tensor *x;
    midge_ir_tensor *slopes;
    float slope_factor; // The slopes of the PRELU are this many times `slopes`.
} prelu_pattern;

// Whether `condition` compares x with 0 by one of two operators. Whether it includes 0 itself
// changes only the sign of a zero in the result.
static bool match_sign_test(prelu_pattern *found, const midge_ir_tensor *condition, int32_t strict,
                            int32_t or_equal) {
    const midge_ir_node *test = midge_match_writer(&found->match, condition, strict);
    test = test ? test : midge_match_writer(&found->match, condition, or_equal);
    return test && test->inputs[0] == found->x && midge_scalar_equals(test->inputs[1], 0);
}

// `side` says which of the two choices is x itself.
static bool match_select(prelu_pattern *found, const midge_ir_node *node, uint32_t side) {
    found->x = node->inputs[1 + side];
    found->slopes = midge_match_factor(&found->match, node->inputs[2 - side], found->x);
    return found->slopes &&
           (side ? match_sign_test(found, node->inputs[0], TFL_OP_LESS, TFL_OP_LESS_EQUAL)
                 : match_sign_test(found, node->inputs[0], TFL_OP_GREATER, TFL_OP_GREATER_EQUAL));
}

// Whether the tensor is a multiple of min(x, 0): that itself, max(-x, 0) or x - |x|.
static bool match_negative_part(prelu_pattern *found, const midge_ir_tensor *tensor) {
    midge_match *match = &found->match;
    const midge_ir_node *difference = midge_match_writer(match, tensor, TFL_OP_SUB);
    if (difference) {
        const midge_ir_node *size = midge_match_writer(match, difference->inputs[1], TFL_OP_ABS);
        found->slope_factor *= 2;
        return size && size->inputs[0] == found->x && difference->inputs[0] == found->x;
    }
    const midge_ir_tensor *negated = midge_match_positive_part(match, tensor);
    if (negated) {
        found->slope_factor *= -1;
        return midge_match_negation(match, negated) == found->x;
    }
    return midge_match_with_scalar(match, tensor, TFL_OP_MINIMUM, 0) == found->x;
}

// `side` says which input of an ADD or SUB is max(x, 0).
static bool match_sum(prelu_pattern *found, const midge_ir_node *node, uint32_t side) {
    found->x = midge_match_positive_part(&found->match, node->inputs[side]);
    const midge_ir_node *product =
        midge_match_writer(&found->match, node->inputs[!side], TFL_OP_MUL);
    if (!found->x || !product)
        return false;
    const bool slopes_come_first = product->inputs[0]->is_constant;
    found->slopes = product->inputs[!slopes_come_first];
    return found->slopes->is_constant &&
           match_negative_part(found, product->inputs[slopes_come_first]);
}

static bool match_prelu(prelu_pattern *found, const midge_ir_node *node, uint32_t side) {
    *found = (prelu_pattern){midge_match_start(node), .slope_factor = 1};
    if (midge_is_replaceable(node, TFL_OP_SELECT) || midge_is_replaceable(node, TFL_OP_SELECT_V2))
        return match_select(found, node, side);
    if (midge_is_replaceable(node, TFL_OP_ADD))
        return match_sum(found, node, side);
    found->slope_factor = -1;
    return side == 0 && midge_is_replaceable(node, TFL_OP_SUB) && match_sum(found, node, side);
}

// The slopes are constant, so the MUL is folded.
static midge_ir_tensor *scaled_slopes(midge_ir *ir, const prelu_pattern *found) {
    midge_ir_tensor *factor =
        midge_ir_literal(ir, MIDGE_FLOAT32, &(midge_shape){0}, &found->slope_factor);
    midge_ir_tensor *scaled = midge_ir_new_tensor(ir, MIDGE_FLOAT32, &found->slopes->shape);
    midge_ir_add(ir, TFL_OP_MUL, MIDGE_IR_INPUTS(found->slopes, factor), scaled);
    return scaled;
}

void midge_fuse_prelu(midge_ir *ir, midge_ir_node *node) {
    prelu_pattern found;
    if (!match_prelu(&found, node, 0) && !match_prelu(&found, node, 1))
        return;
    midge_ir_tensor *result = node->outputs[0];
    if (found.x->type != MIDGE_FLOAT32 || !midge_shape_equal(&found.x->shape, &result->shape) ||
        !midge_match_is_closed(&found.match))
        return;
    midge_ir_insert_before(ir, node);
    midge_ir_tensor *slopes = found.slope_factor == 1 ? found.slopes : scaled_slopes(ir, &found);
    midge_ir_add(ir, TFL_OP_PRELU, MIDGE_IR_INPUTS(found.x, slopes), result);
    midge_ir_remove(ir, node);
}
