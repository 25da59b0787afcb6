// The basic kernel of LSTM. Its inputs and outputs are in the order of its step's operands.

#include "steps/recurrent/lstm_basic.h"
#include "ops/recurrent/lstm.h"

enum { BASIC_INPUTS = MIDGE_BASIC_NEW_STATE, BASIC_OUTPUTS = MIDGE_BASIC_SCRATCH - BASIC_INPUTS };

static midge_lstm_basic_params find_sizes(const midge_node *node) {
    const midge_shape input = midge_node_input_shape(node, MIDGE_BASIC_INPUT);
    const midge_shape state = midge_node_input_shape(node, MIDGE_BASIC_STATE);
    return (midge_lstm_basic_params){.batches = midge_shape_from_end(&input, 1),
                                     .inputs = midge_shape_from_end(&input, 0),
                                     .cells = midge_shape_from_end(&state, 0)};
}

static midge_status check_basic_quantization(midge_node *node) {
    const midge_tensor weights = midge_node_input(node, MIDGE_BASIC_WEIGHTS);
    const midge_tensor bias = midge_node_input(node, MIDGE_BASIC_BIAS);
    const midge_tensor cell = midge_node_output(node, MIDGE_BASIC_NEW_CELL - BASIC_INPUTS);
    int32_t bits;
    MIDGE_TRY(midge_expect_quantized(node, &weights));
    MIDGE_TRY(midge_expect_quantized(node, &bias));
    MIDGE_TRY(midge_read_cell_bits(node, &cell, &bits));
    if (bits != MIDGE_BASIC_CELL_BITS)
        return midge_unsupported_tensor(node, &cell, "is a basic cell, so its scale must be 2^-11");
    const midge_tensor old_cell = midge_node_input(node, MIDGE_BASIC_CELL);
    MIDGE_TRY(midge_expect_same_quantization(node, &old_cell, &cell));

    const midge_tensor unit_range = {.type = MIDGE_UINT8, .scale = 0x1p-7f, .zero_point = 128};
    const midge_tensor ends[] = {midge_node_input(node, MIDGE_BASIC_INPUT),
                                 midge_node_input(node, MIDGE_BASIC_STATE),
                                 midge_node_output(node, 0)};
    for (size_t i = 0; i < MIDGE_COUNT(ends); i++) {
        if (!midge_quantized_alike(&ends[i], &unit_range))
            return midge_unsupported_tensor(node, &ends[i],
                                            "must have the scale 1/128 and zero point 128");
    }
    return MIDGE_OK;
}

static bool has_plain_options(const midge_node *node) {
    return midge_option(node, TFL_LSTM_OPTIONS_FUSED_ACTIVATION_FUNCTION) == TFL_ACTIVATION_TANH &&
           !(midge_float_option(node, TFL_LSTM_OPTIONS_CELL_CLIP) > 0.0f) &&
           !(midge_float_option(node, TFL_LSTM_OPTIONS_PROJ_CLIP) > 0.0f);
}

midge_status midge_prepare_basic_lstm(midge_node *node) {
    if (node->file.inputs.count != BASIC_INPUTS || node->file.outputs.count != BASIC_OUTPUTS)
        return midge_invalid(
            node, "has %u inputs and %u outputs, expected %d and %d for the basic kernel",
            (unsigned)node->file.inputs.count, (unsigned)node->file.outputs.count, BASIC_INPUTS,
            BASIC_OUTPUTS);
    if (!has_plain_options(node))
        return midge_unsupported(
            node, "has the basic kernel, which needs the fused activation TANH and no clips");
    const midge_lstm_basic_params sizes = find_sizes(node);
    const int32_t joined = midge_saturate((int64_t)sizes.inputs + sizes.cells);
    const int32_t gates = midge_saturate((int64_t)MIDGE_GATES * sizes.cells);
    const struct {
        midge_type quantized;
        int32_t rows;
        int32_t columns;
    } expected[BASIC_INPUTS + BASIC_OUTPUTS] = {
        [MIDGE_BASIC_INPUT] = {MIDGE_UINT8, sizes.batches, sizes.inputs},
        [MIDGE_BASIC_STATE] = {MIDGE_UINT8, sizes.batches, sizes.cells},
        [MIDGE_BASIC_WEIGHTS] = {MIDGE_UINT8, gates, joined},
        [MIDGE_BASIC_BIAS] = {MIDGE_INT32, gates, MIDGE_VECTOR},
        [MIDGE_BASIC_CELL] = {MIDGE_INT16, sizes.batches, sizes.cells},
        [MIDGE_BASIC_NEW_STATE] = {MIDGE_UINT8, sizes.batches, sizes.cells},
        [MIDGE_BASIC_NEW_CELL] = {MIDGE_INT16, sizes.batches, sizes.cells},
        [MIDGE_BASIC_JOINED] = {MIDGE_UINT8, sizes.batches, joined},
        [MIDGE_BASIC_GATES] = {MIDGE_INT16, sizes.batches, gates},
    };
    const bool is_real = midge_node_input_type(node, 0) == MIDGE_FLOAT32;
    for (uint32_t i = 0; i < BASIC_INPUTS + BASIC_OUTPUTS; i++) {
        const midge_type type = is_real ? MIDGE_FLOAT32 : expected[i].quantized;
        const midge_shape shape = midge_matrix_shape(expected[i].rows, expected[i].columns);
        if (i >= BASIC_INPUTS) {
            MIDGE_TRY(midge_node_set_output(node, i - BASIC_INPUTS, type, &shape));
            continue;
        }
        const midge_tensor input = midge_node_input(node, i);
        if (input.index < 0)
            return midge_invalid(node, "input %u is omitted, but it is not optional", (unsigned)i);
        MIDGE_TRY(midge_expect_type(node, &input, type));
        MIDGE_TRY(midge_expect_shape(node, &input, &shape));
    }
    return is_real ? MIDGE_OK : check_basic_quantization(node);
}

static midge_status carry_over(midge_node *node, midge_operand result, uint32_t position) {
    const midge_tensor state = midge_node_input(node, position);
    if (!midge_node_is_variable(node, &state))
        return MIDGE_OK;
    return midge_emit_bytes(node, result, midge_operand_of(node, &state), state.bytes);
}

static midge_status emit_basic_lstm(midge_node *node, const midge_step_kind *kind,
                                    const midge_lstm_basic_params *params, midge_operand scratch) {
    if (params->inputs == 0 && params->cells == 0)
        return MIDGE_OK;
    midge_operand operands[MIDGE_BASIC_OPERANDS] = {[MIDGE_BASIC_SCRATCH] = scratch};
    for (uint32_t i = 0; i < BASIC_INPUTS + BASIC_OUTPUTS; i++)
        operands[i] = i < BASIC_INPUTS ? midge_input_operand(node, i)
                                       : midge_output_operand(node, i - BASIC_INPUTS);
    MIDGE_TRY(midge_emit(node, kind, params, sizeof *params, operands));
    MIDGE_TRY(carry_over(node, operands[MIDGE_BASIC_NEW_STATE], MIDGE_BASIC_STATE));
    return carry_over(node, operands[MIDGE_BASIC_NEW_CELL], MIDGE_BASIC_CELL);
}

midge_status midge_lower_basic_lstm_f32(midge_node *node) {
    const midge_lstm_basic_params params = find_sizes(node);
    return emit_basic_lstm(node, &midge_step_lstm_basic_f32, &params,
                           (midge_operand){MIDGE_REGION_NONE, 0});
}

midge_status midge_lower_basic_lstm_q8(midge_node *node) {
    const midge_tensor bias = midge_node_input(node, MIDGE_BASIC_BIAS);
    midge_lstm_basic_params params = find_sizes(node);
    params.weights_zero_point = midge_node_input(node, MIDGE_BASIC_WEIGHTS).zero_point;
    params.to_gates = midge_multiplier_from_real((double)bias.scale * 0x1p12);
    return emit_basic_lstm(node, &midge_step_lstm_basic_q8, &params,
                           midge_scratch(node, bias.bytes));
}
