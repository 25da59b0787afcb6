#include "ops/movement/background.h"

#include "ops/movement/view.h"
#include "ops/quantized.h"

enum { LARGEST_ELEMENT_BYTES = 16 };

midge_status midge_expect_element(midge_node *node, uint32_t position) {
    const midge_tensor value = midge_node_input(node, position);
    MIDGE_TRY(midge_expect_type(node, &value, midge_node_output_type(node, 0)));
    return midge_expect_count(node, &value, 1);
}

static midge_status fill_background(midge_node *node, midge_operand element) {
    const midge_tensor output = midge_node_output(node, 0);
    const midge_view from = {.start = element};
    const midge_view to = midge_view_of(node, &output);
    return midge_emit_copy(node, output.type, &output.shape, &from, &to);
}

midge_status midge_fill_with_input(midge_node *node, uint32_t position) {
    return fill_background(node, midge_input_operand(node, position));
}

midge_status midge_fill_with_number(midge_node *node, int32_t number) {
    const midge_type type = midge_node_output_type(node, 0);
    uint8_t element[LARGEST_ELEMENT_BYTES] = {0};
    if (number)
        midge_store_integer(type, element, 0, number);
    return fill_background(node, midge_constant(node, element, midge_type_size(type)));
}

midge_status midge_fill_with_first_input(midge_node *node) {
    const midge_operand input = midge_input_operand(node, 0);
    // Later steps read the other inputs, so do not overwrite the first if one of them aliases it.
    bool is_shared = false;
    for (uint32_t i = 1; i < node->file.inputs.count; i++)
        is_shared |= midge_input_operand(node, i).region == input.region;
    if (!is_shared)
        midge_overwrite_input(node, 0);

    const midge_operand output = midge_output_operand(node, 0);
    const bool is_in_place = output.region == input.region && output.offset == input.offset;
    return midge_emit_bytes(node, input, output, is_in_place ? 0 : midge_node_input_bytes(node, 0));
}

midge_status midge_clear_spare_bits(midge_node *node) {
    const midge_tensor output = midge_node_output(node, 0);
    if ((uint32_t)midge_shape_count(&output.shape) * midge_type_bits(output.type) % 8 == 0)
        return MIDGE_OK;
    const uint8_t zero = 0;
    const midge_operand last =
        midge_operand_plus(midge_operand_of(node, &output), output.bytes - 1);
    return midge_emit_bytes(node, midge_constant(node, &zero, sizeof zero), last, sizeof zero);
}

midge_status midge_expect_real_zero(midge_node *node) {
    const midge_tensor output = midge_node_output(node, 0);
    return midge_has_zero_point(output.type)
               ? midge_expect_zero_point_in_range(node, &output, output.zero_point)
               : MIDGE_OK;
}

midge_status midge_fill_with_real_zero(midge_node *node) {
    const midge_tensor output = midge_node_output(node, 0);
    return midge_fill_with_number(node, midge_has_zero_point(output.type) ? output.zero_point : 0);
}
