#include "ops/op.h"

#include <math.h>

midge_status midge_expect_rank(midge_node *node, const midge_tensor *tensor, int32_t rank) {
    if (tensor->shape.rank == rank)
        return MIDGE_OK;
    return midge_invalid_tensor(node, tensor, "has shape %s, expected rank %d",
                                midge_shape_text(&tensor->shape).text, (int)rank);
}

midge_status midge_expect_type(midge_node *node, const midge_tensor *tensor, midge_type type) {
    if (tensor->type == type)
        return MIDGE_OK;
    return midge_invalid_tensor(node, tensor, "has type %s, expected %s",
                                midge_type_name(tensor->type), midge_type_name(type));
}

midge_status midge_expect_count(midge_node *node, const midge_tensor *tensor, int32_t count) {
    if (midge_shape_count(&tensor->shape) == count)
        return MIDGE_OK;
    return midge_invalid_tensor(node, tensor, "has shape %s, expected %d elements",
                                midge_shape_text(&tensor->shape).text, (int)count);
}

midge_status midge_output_like_input(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    return midge_node_set_output(node, 0, input.type, &input.shape);
}

midge_status midge_read_integers(midge_node *node, midge_tensor *tensor) {
    if (!midge_type_in(tensor->type, MIDGE_SET_SIGNED))
        return midge_invalid_tensor(node, tensor, "has type %s, expected int32 or int64",
                                    midge_type_name(tensor->type));
    return midge_node_read(node, tensor);
}

midge_status midge_resolve_axis(midge_node *node, const midge_tensor *tensor, int32_t *axis) {
    const int32_t rank = tensor->shape.rank;
    if (*axis < -rank || *axis >= rank)
        return midge_invalid_tensor(node, tensor, "has shape %s, and so no axis %d",
                                    midge_shape_text(&tensor->shape).text, (int)*axis);
    *axis += *axis < 0 ? rank : 0;
    return MIDGE_OK;
}

midge_status midge_read_activation(midge_node *node, midge_field field, midge_range *range) {
    static const midge_range ranges[] = {
        [TFL_ACTIVATION_NONE] = {-INFINITY, INFINITY},
        [TFL_ACTIVATION_RELU] = {0.0f, INFINITY},
        [TFL_ACTIVATION_RELU_N1_TO_1] = {-1.0f, 1.0f},
        [TFL_ACTIVATION_RELU6] = {0.0f, 6.0f},
    };
    const int32_t activation = midge_option(node, field);
    if (activation < 0 || activation >= (int32_t)MIDGE_COUNT(ranges))
        return midge_unsupported(
            node, "has the fused activation %d, expected NONE, RELU, RELU_N1_TO_1 or RELU6",
            (int)activation);
    *range = ranges[activation];
    return MIDGE_OK;
}

midge_status midge_emit_unary(midge_node *node, const midge_step_kind *kind, const void *params,
                              size_t params_size) {
    const midge_operand operands[] = {midge_input_operand(node, 0), midge_output_operand(node, 0)};
    return midge_emit(node, kind, params, params_size, operands);
}

midge_status midge_emit_in_place(midge_node *node, const midge_step_kind *kind, const void *params,
                                 size_t params_size) {
    midge_overwrite_input(node, 0);
    return midge_emit_unary(node, kind, params, params_size);
}
