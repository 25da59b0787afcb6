#include "backends/cpu/input_rows.h"

#include "ops/nn/weighted.h"
#include "steps/cpu/substitutes.h"
#include "steps/movement/copy.h"

midge_status midge_transpose_to_rows(midge_node *node, midge_node *last, midge_operand *rows) {
    if (node->def != &midge_batch_matmul_def)
        return MIDGE_OK;
    const midge_matmul_options *options = node->options;
    const midge_fully_connected shape = options->shape;
    if (!options->transposes_input || shape.rows == 1 || shape.inputs == 1)
        return MIDGE_OK;
    const midge_tensor input = midge_weighted_input(node);
    const int32_t size = (int32_t)midge_type_size(input.type);
    const int32_t matrix = shape.rows * shape.inputs * size;
    midge_copy_params params = {(uint32_t)size, MIDGE_LOOP_ONCE};
    midge_loop_wrap(&params.loop, (midge_axis){shape.inputs, {shape.rows * size, size}});
    midge_loop_wrap(&params.loop, (midge_axis){shape.rows, {size, shape.inputs * size}});
    midge_loop_wrap(&params.loop,
                    (midge_axis){(int32_t)(input.bytes / (size_t)matrix), {matrix, matrix}});
    const midge_operand operands[] = {*rows, midge_scratch(last, input.bytes)};
    *rows = operands[1];
    return midge_emit(node, &midge_vector_copy.kind, &params,
                      sizeof params - midge_loop_unused_bytes(&params.loop), operands);
}
