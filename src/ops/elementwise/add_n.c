// ADD_N, as one step for each term.

#include "steps/elementwise/add_n.h"

#include "ops/elementwise/binary.h"
#include "ops/quantized.h"

static midge_status prepare_add_n(midge_node *node) {
    const midge_tensor first = midge_node_input(node, 0);
    const bool is_quantized = first.type == MIDGE_INT8;
    for (uint32_t i = 1; i < node->file.inputs.count; i++) {
        const midge_tensor term = midge_node_input(node, i);
        MIDGE_TRY(midge_expect_type(node, &term, first.type));
        MIDGE_TRY(midge_expect_shape(node, &term, &first.shape));
        if (is_quantized)
            MIDGE_TRY(midge_expect_quantized(node, &term));
        MIDGE_TRY(midge_expect_same_quantization(node, &term, &first));
    }
    MIDGE_TRY(midge_prepare_binary(node, MIDGE_BINARY_ADD, first.type));
    return is_quantized ? midge_expect_quantized_io(node) : MIDGE_OK;
}

static midge_status lower_add_n(midge_node *node, const midge_step_kind *kind) {
    const midge_binary_params *params = node->options;
    const midge_operand output = midge_output_operand(node, 0);
    for (uint32_t i = 1; i < node->file.inputs.count; i++) {
        const midge_operand operands[] = {i == 1 ? midge_input_operand(node, 0) : output,
                                          midge_input_operand(node, i), output};
        MIDGE_TRY(midge_emit(node, kind, params,
                             sizeof *params - midge_loop_unused_bytes(&params->loop), operands));
    }
    return MIDGE_OK;
}

static midge_status lower_add_n_f32(midge_node *node) {
    return lower_add_n(node, &midge_step_binary_f32);
}

static midge_status lower_add_n_integer(midge_node *node) {
    return lower_add_n(node, &midge_step_binary_integer);
}

static midge_status lower_add_n_q8(midge_node *node) {
    const midge_tensor first = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    const double unit = (double)first.scale / (1 << MIDGE_ADD_N_SHIFT);
    midge_add_n_params params = {
        .count = (uint32_t)first.bytes,
        .input = midge_q8_of(&first),
        .output = midge_q8_of(&output),
        .multiplier = midge_multiplier_from_real(unit / (double)output.scale),
    };
    const midge_operand sums = midge_scratch(node, (uint64_t)params.count * sizeof(int32_t));
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        params.is_first = i == 0;
        params.is_last = i + 1 == node->file.inputs.count;
        const midge_operand operands[] = {midge_input_operand(node, i), sums,
                                          midge_output_operand(node, 0)};
        MIDGE_TRY(midge_emit(node, &midge_step_add_n_q8, &params, sizeof params, operands));
    }
    return MIDGE_OK;
}

// Limits of ADD_N: int8 inputs have one scale and zero point.
static const midge_op_def add_n = {TFL_OP_ADD_N,
                                   {2, MIDGE_ANY_COUNT, 1},
                                   .options_size = sizeof(midge_binary_params),
                                   .prepare = prepare_add_n};

const midge_operator midge_op_add_n_f32 = {&add_n, MIDGE_SET_F32, .lower = lower_add_n_f32};
const midge_operator midge_op_add_n_q8 = {&add_n, MIDGE_SET(MIDGE_INT8), .lower = lower_add_n_q8};
const midge_operator midge_op_add_n_any = {&add_n, MIDGE_SET(MIDGE_INT32),
                                           .lower = lower_add_n_integer};
