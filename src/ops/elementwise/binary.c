#include "ops/elementwise/binary.h"

#include <math.h>

midge_status midge_broadcast_inputs(midge_node *node, midge_shape *shape) {
    *shape = midge_node_input_shape(node, 0);
    for (uint32_t i = 1; i < node->file.inputs.count; i++) {
        midge_tensor input;
        midge_node_read_tensor(node, midge_node_input_index(node, i), &input);
        const midge_shape before = *shape;
        if (!midge_shape_broadcast(&before, &input.shape, shape))
            return midge_invalid_tensor(node, &input,
                                        "has shape %p, which does not broadcast with %p",
                                        midge_as_text(&input.shape), midge_as_text(&before));
    }
    return MIDGE_OK;
}

void midge_broadcast_loop(const midge_shape *output, const midge_shape *const *inputs, size_t count,
                          midge_loop *loop) {
    *loop = MIDGE_LOOP_ONCE;
    int32_t strides[MIDGE_LOOP_ARRAYS] = {1, 1, 1};
    for (int32_t from_end = 0; from_end < output->rank; from_end++) {
        midge_axis axis = {.extent = midge_shape_from_end(output, from_end)};
        for (size_t i = 0; i < count; i++) {
            const int32_t extent = midge_shape_from_end(inputs[i], from_end);
            axis.strides[i] = extent == 1 ? 0 : strides[i];
            strides[i] *= extent;
        }
        midge_loop_wrap(loop, axis);
    }
}

void midge_node_broadcast_loop(const midge_node *node, midge_loop *loop) {
    const midge_shape output = midge_node_output_shape(node, 0);
    const midge_shape a = midge_node_input_shape(node, 0);
    const midge_shape b = midge_node_input_shape(node, 1);
    midge_broadcast_loop(&output, (const midge_shape *[]){&a, &b}, 2, loop);
}

midge_status midge_emit_binary(midge_node *node, const midge_step_kind *kind, const void *params,
                               size_t params_size) {
    // The output may overwrite only an input with the same element size. An input with larger
    // elements could match the output's bytes only by being broadcast.
    const uint32_t size = midge_type_size(midge_node_output_type(node, 0));
    for (uint32_t i = 0; i < 2; i++) {
        if (midge_type_size(midge_node_input_type(node, i)) == size)
            midge_overwrite_input(node, i);
    }
    const midge_operand operands[] = {midge_input_operand(node, 0), midge_input_operand(node, 1),
                                      midge_output_operand(node, 0)};
    return midge_emit(node, kind, params, params_size, operands);
}

midge_status midge_prepare_binary(midge_node *node, midge_binary_function function,
                                  midge_type output_type) {
    midge_shape shape;
    MIDGE_TRY(midge_broadcast_inputs(node, &shape));
    MIDGE_TRY(midge_node_set_output(node, 0, output_type, &shape));
    midge_binary_params *params = node->options;
    params->function = (int16_t)function;
    params->type = (int16_t)midge_node_input_type(node, 0);
    params->numbers.f32 = (midge_range){-INFINITY, INFINITY};
    midge_node_broadcast_loop(node, &params->loop);
    return MIDGE_OK;
}

midge_status midge_lower_binary(midge_node *node, const midge_step_kind *kind) {
    const midge_binary_params *params = node->options;
    return midge_emit_binary(node, kind, params,
                             sizeof *params - midge_loop_unused_bytes(&params->loop));
}

midge_status midge_lower_binary_f32(midge_node *node) {
    return midge_lower_binary(node, &midge_step_binary_f32);
}

midge_status midge_lower_binary_q8(midge_node *node) {
    return midge_lower_binary(node, &midge_step_binary_q8);
}

midge_status midge_lower_binary_integer(midge_node *node) {
    return midge_lower_binary(node, &midge_step_binary_integer);
}

midge_status midge_lower_binary_any(midge_node *node) {
    const bool is_real = midge_type_in(midge_node_input_type(node, 0), MIDGE_SET_REAL);
    return midge_lower_binary(node, is_real ? &midge_step_binary_real : &midge_step_binary_integer);
}
