// The two operators that compute attention. The options of each are a midge_attention_params.

#ifndef MIDGE_OPS_NN_ATTENTION_H
#define MIDGE_OPS_NN_ATTENTION_H

#include "ops/op.h"
#include "steps/nn/attention.h"

// odml.scaled_dot_product_attention, on tensors of [batch, position, head, depth].
extern const midge_op_def midge_odml_attention_def;

// midge.attention, which the pass `attention` writes. Its inputs are the query, key, value and
// optional mask, and then these constants.
enum {
    MIDGE_ATTENTION_AXES = MIDGE_ATTENTION_MASK + 1, // int32 [axes, 6]: each midge_attention_axis.
    MIDGE_ATTENTION_SHAPE,                           // int32: the output's shape.
    MIDGE_ATTENTION_NUMBERS, // float32 [5]: scale, cap, beta, fill, and fills_where as 0 or 1.
    MIDGE_ATTENTION_INPUTS
};

extern const midge_op_def midge_attention_def;

// Whether a tensor has a stride of 1 along one of the first three axes, as the vector kernels need.
// Keys and values may be contiguous along either the keys or their depth.
static inline bool midge_attention_is_contiguous(const midge_attention_params *params,
                                                 size_t tensor) {
    for (size_t axis = 0; axis < MIDGE_FIRST_ROW_AXIS; axis++) {
        if (params->axes[axis].strides[tensor] == 1)
            return true;
    }
    return false;
}

// Fills in all the operands of an attention step except its scratch.
void midge_attention_operands(midge_node *node, midge_operand *operands);

// The reference lowering of both operators.
midge_status midge_lower_attention(midge_node *node);

#endif
