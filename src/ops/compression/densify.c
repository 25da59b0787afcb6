// DENSIFY. The graph expands a sparse constant for whichever node reads it, so this only copies.

#include "ops/op.h"

static midge_status prepare_densify(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    if (!midge_node_is_constant(node, &input))
        return midge_invalid_tensor(node, &input, "is not a constant");
    return midge_output_like_input(node);
}

static midge_status lower_densify(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    return midge_emit_same_bytes(node, &output, &input);
}

static const midge_op_def densify = {TFL_OP_DENSIFY,
                                     {1, 1, 1},
                                     .expands_weights = true,
                                     .prepare = prepare_densify,
                                     .copied_inputs = MIDGE_COPIES(0)};

const midge_operator midge_op_densify = {&densify, MIDGE_SET_PLAIN, .lower = lower_densify};
