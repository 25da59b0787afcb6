#include "backends/cpu/quantized_input.h"

#include "base/shape.h"
#include "ops/nn/weighted.h"

static const midge_quantized_input *find_quantized(const midge_quantized_inputs *inputs,
                                                   const midge_quantized_input *wanted) {
    for (size_t i = 0; i < MIDGE_MIN(inputs->count, MIDGE_COUNT(inputs->recent)); i++) {
        const midge_quantized_input *input = &inputs->recent[i];
        if (input->tensor == wanted->tensor && input->params.rows == wanted->params.rows &&
            input->params.is_signed == wanted->params.is_signed)
            return input;
    }
    return NULL;
}

midge_status midge_quantize_input(midge_node_group *fused, const midge_tensor *input,
                                  bool is_signed, midge_operand *bytes, midge_operand *formats) {
    midge_node *node = &fused->nodes[midge_head_position(fused)], *last = midge_last_node(fused);
    const uint32_t count = (uint32_t)midge_shape_count(&input->shape),
                   rows = (uint32_t)midge_layer_of(node).input_rows;
    midge_quantized_inputs *inputs = fused->quantized_inputs;
    midge_quantized_input own = {input->index, {rows, count / rows, is_signed}};
    // A variable may have changed since it was quantised.
    const midge_quantized_input *earlier =
        midge_node_is_variable(node, input) ? NULL : find_quantized(inputs, &own);
    if (earlier) {
        *bytes = earlier->bytes;
        *formats = earlier->formats;
        midge_buffer_of(last, *bytes)->last = midge_buffer_of(last, *formats)->last = last->index;
        return MIDGE_OK;
    }
    *bytes = own.bytes = midge_scratch(last, count);
    *formats = own.formats = midge_scratch(last, (uint64_t)rows * sizeof(midge_row_format));
    inputs->recent[inputs->count++ % MIDGE_COUNT(inputs->recent)] = own;
    const midge_operand operands[] = {midge_operand_of(last, input), *bytes, *formats};
    return midge_emit(node, &midge_step_quantize_rows_for_kernels, &own.params, sizeof own.params,
                      operands);
}
