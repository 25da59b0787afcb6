#include "ops/op.h"

#include <math.h>
#include <string.h>

#include "steps/movement/copy.h"

midge_status midge_expect_rank(midge_node *node, const midge_tensor *tensor, int32_t rank) {
    if (tensor->shape.rank == rank)
        return MIDGE_OK;
    return midge_invalid_tensor(node, tensor, "has shape %p, expected rank %d",
                                midge_as_text(&tensor->shape), (int)rank);
}

midge_status midge_expect_min_rank(midge_node *node, const midge_tensor *tensor, int32_t rank) {
    if (tensor->shape.rank >= rank)
        return MIDGE_OK;
    return midge_invalid_tensor(node, tensor, "has shape %p, expected at least rank %d",
                                midge_as_text(&tensor->shape), (int)rank);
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
    return midge_invalid_tensor(node, tensor, "has shape %p, expected %d elements",
                                midge_as_text(&tensor->shape), (int)count);
}

midge_status midge_expect_shape(midge_node *node, const midge_tensor *tensor,
                                const midge_shape *shape) {
    if (midge_shape_equal(&tensor->shape, shape))
        return MIDGE_OK;
    return midge_invalid_tensor(node, tensor, "has shape %p, expected %p",
                                midge_as_text(&tensor->shape), midge_as_text(shape));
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
        return midge_invalid_tensor(node, tensor, "has shape %p, and so no axis %d",
                                    midge_as_text(&tensor->shape), (int)*axis);
    *axis += *axis < 0 ? rank : 0;
    return MIDGE_OK;
}

midge_status midge_activation_range(midge_node *node, int32_t activation, midge_range *range) {
    static const midge_range ranges[] = {
        [TFL_ACTIVATION_NONE] = {-INFINITY, INFINITY},
        [TFL_ACTIVATION_RELU] = {0.0f, INFINITY},
        [TFL_ACTIVATION_RELU_N1_TO_1] = {-1.0f, 1.0f},
        [TFL_ACTIVATION_RELU6] = {0.0f, 6.0f},
    };
    if (activation < 0 || activation >= (int32_t)MIDGE_COUNT(ranges))
        return midge_unsupported(
            node, "has the fused activation %d, expected NONE, RELU, RELU_N1_TO_1 or RELU6",
            (int)activation);
    *range = ranges[activation];
    return MIDGE_OK;
}

midge_status midge_read_activation(midge_node *node, midge_field field, midge_range *range) {
    return midge_activation_range(node, midge_option(node, field), range);
}

midge_status midge_give_copy(midge_node *node, uint32_t position, const midge_tensor *value) {
    void *data;
    MIDGE_TRY(
        midge_node_give_output(node, position, value->type, &value->shape, value->bytes, &data));
    if (value->bytes)
        memcpy(data, value->data, value->bytes);
    return MIDGE_OK;
}

midge_status midge_give_strings(midge_node *node, uint32_t position, const midge_shape *shape,
                                midge_string_source *source, const void *argument) {
    MIDGE_TRY(midge_node_set_output(node, position, MIDGE_STRING, shape));
    const size_t count = (size_t)midge_shape_count(shape);
    if (!midge_strings_may_fit(node->graph->memory->heap, count))
        return MIDGE_ERROR_MEMORY;
    const uint64_t bytes = midge_strings_measure(count, source, argument);
    void *data;
    MIDGE_TRY(midge_node_give_output(node, position, MIDGE_STRING, shape, bytes, &data));
    midge_strings_write(count, source, argument, data);
    return MIDGE_OK;
}

midge_status midge_emit_bytes(midge_node *node, midge_operand from, midge_operand to,
                              size_t bytes) {
    if (bytes == 0)
        return node->emit_status;
    // A midge_copy_params without its unused axes, of which a short run needs only the first
    // member.
    const struct {
        uint32_t run_bytes;
        int32_t rank;
        midge_axis axis;
    } params = {(uint32_t)bytes, 1, {.extent = 1}};
    const bool is_short = bytes <= MIDGE_SHORT_COPY_BYTES;
    return midge_emit(node, is_short ? &midge_step_copy_run : &midge_step_copy, &params,
                      is_short ? sizeof params.run_bytes : sizeof params,
                      (midge_operand[]){from, to});
}

midge_status midge_emit_same_bytes(midge_node *node, const midge_tensor *output,
                                   const midge_tensor *input) {
    if (midge_alias(node, output, input))
        return node->emit_status;
    const midge_operand from = midge_operand_of(node, input);
    return midge_emit_bytes(node, from, midge_operand_of(node, output), output->bytes);
}

midge_status midge_emit_plain(midge_node *node, const midge_step_kind *kind, const void *params,
                              size_t params_size) {
    midge_operand operands[8];
    const uint32_t inputs = node->file.inputs.count;
    for (uint32_t i = 0; i < kind->operand_count; i++)
        operands[i] =
            i < inputs ? midge_input_operand(node, i) : midge_output_operand(node, i - inputs);
    return midge_emit(node, kind, params, params_size, operands);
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
