// Derives the multipliers of an integer LSTM's step from the node's scales.
//
// A node's intermediates give the scales of values that are in no tensor. Usually there are five:
// the sum of each gate, and the hidden vector. A "narrow" node, whose products are int8, has three
// for each gate: its sum and its two products.

#include <math.h>

#include "ops/recurrent/lstm.h"

enum { HIDDEN = MIDGE_GATES };
enum { SUM, INPUT_PRODUCT, RECURRENT_PRODUCT, NARROW_PER_GATE };
enum { MOST_CELL_BITS = 14 };

static const float gate_scale = 0x1p-12f;

bool midge_lstm_is_narrow(const midge_node *node) {
    return node->def->code == TFL_OP_LSTM &&
           midge_node_intermediate(node, MIDGE_GATES * NARROW_PER_GATE - 1).index >= 0;
}

static midge_gate first_gate(const midge_node *node, const midge_pass *pass) {
    return midge_pass_is_coupled(node, pass) ? MIDGE_GATE_FORGET : MIDGE_GATE_INPUT;
}

// Whether the hidden vector's scale comes from an intermediate. TFLite Micro also runs nodes
// without intermediates: with no projection, the hidden vector has the state's scale.
static bool lists_hidden(const midge_node *node, const midge_pass *pass) {
    return midge_pass_projects(node, pass) || midge_node_intermediate(node, HIDDEN).scale != 0.0f;
}

// Checks ------------------------------------------------------------------------------------------

// Files round the scale, so like LiteRT this allows an error of 0.001 in its log2.
midge_status midge_read_cell_bits(midge_node *node, const midge_tensor *cell, int32_t *bits) {
    for (*bits = -MOST_CELL_BITS; *bits <= MOST_CELL_BITS; ++*bits) {
        if (fabsf(cell->scale * (float)(1 << (15 - *bits)) - 1.0f) < 7e-4f)
            return midge_expect_symmetric(node, cell);
    }
    return midge_unsupported_tensor(
        node, cell, "is a cell, so its scale must be a power of two from 2^-29 to 2^-1");
}

static midge_status expect_intermediates(midge_node *node, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++) {
        midge_tensor tensor = midge_node_intermediate(node, i);
        if (tensor.index < 0)
            return midge_invalid(node, "lacks intermediate %u, whose scale it needs", (unsigned)i);
        tensor.type = MIDGE_INT8; // Whatever its declared type, it is used as int8.
        MIDGE_TRY(midge_expect_quantized(node, &tensor));
    }
    return MIDGE_OK;
}

midge_status midge_check_integer_lstm(midge_node *node, const midge_pass *pass) {
    const midge_tensor cell = midge_pass_tensor(node, pass, MIDGE_LSTM_CELL);
    const bool is_coupled = midge_pass_is_coupled(node, pass);
    const bool has_peepholes = midge_pass_has_peepholes(node, pass);
    const bool normalizes = midge_pass_normalizes(node, pass);
    const bool projects = midge_pass_projects(node, pass);
    int32_t cell_bits;
    MIDGE_TRY(midge_read_cell_bits(node, &cell, &cell_bits));
    if (!pass->sequence.activation.is_tanh)
        return midge_unsupported(node, "is quantised, so its fused activation must be TANH");
    const midge_tensor state = midge_pass_tensor(node, pass, MIDGE_LSTM_STATE);
    const midge_tensor output = midge_node_output(node, 0);
    MIDGE_TRY(midge_expect_same_quantization(node, &output, &state));

    if (midge_node_input_type(node, 0) == MIDGE_INT16) {
        if (is_coupled || has_peepholes || normalizes || projects)
            return midge_unsupported(node, "is int16, so it cannot have a coupled input gate, "
                                           "peepholes, normalisation or a projection");
        return MIDGE_OK;
    }
    if (midge_lstm_is_narrow(node)) {
        if (!is_coupled || has_peepholes || !normalizes || !projects || cell_bits != 0)
            return midge_unsupported(
                node, "has 12 intermediates, so it needs a coupled input gate, normalisation, a "
                      "projection, a cell of scale 2^-15, and no peepholes");
        return expect_intermediates(node, NARROW_PER_GATE, MIDGE_GATES * NARROW_PER_GATE);
    }
    return expect_intermediates(node, normalizes ? first_gate(node, pass) : HIDDEN,
                                HIDDEN + lists_hidden(node, pass));
}

// Lowering ----------------------------------------------------------------------------------------

// Divides a product of two int16 values by 2^shift, with only one rounding.
static midge_multiplier rounding_shift(int32_t shift) {
    return (midge_multiplier){INT32_MAX, -shift};
}

// A format that clamps to +-clip around the zero point, with `clip` truncated to a multiple of
// `scale`.
static midge_q16 clipped(int32_t zero_point, int16_t max, float clip, float scale) {
    if (!(clip > 0.0f))
        return (midge_q16){(int16_t)zero_point, (int16_t)(-max - 1), max};
    const int32_t steps = (int32_t)MIDGE_MIN(clip / scale, (float)UINT16_MAX);
    return (midge_q16){(int16_t)zero_point,
                       (int16_t)MIDGE_MIN(MIDGE_MAX(zero_point - steps, -max), zero_point),
                       (int16_t)MIDGE_MIN(zero_point + steps, max)};
}

static float operand_scale(const midge_node *node, uint32_t operand) {
    return midge_node_input_scale(node, ((const midge_pass *)node->options)->inputs[operand]);
}

// Sets the multipliers that take a gate's two products to the given scales.
static void scale_products(const midge_node *node, midge_gate gate, float input, float recurrent,
                           midge_lstm_integer_params *params) {
    params->gates[gate].input =
        midge_product_multiplier(operand_scale(node, MIDGE_LSTM_WEIGHTS + gate),
                                 operand_scale(node, MIDGE_SEQUENCE_INPUT), input);
    params->gates[gate].recurrent =
        midge_product_multiplier(operand_scale(node, MIDGE_LSTM_RECURRENT_WEIGHTS + gate),
                                 operand_scale(node, MIDGE_LSTM_STATE), recurrent);
}

static midge_status expect_bias(midge_node *node, uint32_t operand, float input_scale,
                                uint32_t weights_operand, float step) {
    const midge_tensor bias = midge_pass_tensor(node, node->options, operand);
    const midge_tensor weights = midge_pass_tensor(node, node->options, weights_operand);
    return midge_expect_bias_scales(node, &bias, input_scale, &weights, step);
}

// With normalisation, a gate's bias is added to the normalised values, which have 10 fraction bits.
static midge_status check_biases(midge_node *node, float hidden_scale) {
    const bool normalizes = midge_pass_normalizes(node, node->options);
    const float input_scale = normalizes ? 0x1p-10f : operand_scale(node, MIDGE_SEQUENCE_INPUT);
    const uint32_t weights = normalizes ? MIDGE_LSTM_NORMS : MIDGE_LSTM_WEIGHTS;
    for (midge_gate gate = first_gate(node, node->options); gate < MIDGE_GATES; gate++)
        MIDGE_TRY(
            expect_bias(node, MIDGE_LSTM_BIASES + gate, input_scale, weights + gate, gate_scale));
    if (!midge_pass_projects(node, node->options))
        return MIDGE_OK;
    return expect_bias(node, MIDGE_LSTM_PROJECTION_BIAS, hidden_scale, MIDGE_LSTM_PROJECTION,
                       operand_scale(node, MIDGE_LSTM_STATE));
}

static midge_status start_params(midge_node *node, float hidden_scale,
                                 midge_lstm_integer_params *params) {
    const midge_pass *pass = node->options;
    MIDGE_TRY(check_biases(node, hidden_scale));
    const midge_tensor cell = midge_pass_tensor(node, pass, MIDGE_LSTM_CELL);
    int32_t cell_bits;
    MIDGE_TRY(midge_read_cell_bits(node, &cell, &cell_bits));
    *params = (midge_lstm_integer_params){
        .sequence = pass->sequence,
        .to_kept = rounding_shift(15),
        .to_added = rounding_shift(15 + cell_bits),
        .cell = clipped(0, INT16_MAX, pass->cell_clip, cell.scale),
        .state = clipped(midge_node_input_zero_point(node, pass->inputs[MIDGE_LSTM_STATE]),
                         INT8_MAX, pass->projection_clip, midge_node_output_scale(node, 0)),
        .input_zero_point = (int16_t)midge_node_input_zero_point(node, 0),
        .cell_bits = (int16_t)cell_bits,
    };
    return MIDGE_OK;
}

static MIDGE_OWN_FRAME void scale_gate(const midge_node *node, midge_gate gate,
                                       midge_lstm_integer_params *params) {
    const float norm_scale = operand_scale(node, MIDGE_LSTM_NORMS + gate);
    const float sum_scale = midge_pass_normalizes(node, node->options)
                                ? midge_node_intermediate(node, gate).scale
                                : gate_scale;
    const float cell_scale = 1.0f / (float)(1 << (15 - params->cell_bits));
    const float least_variance = 10000.0f * norm_scale;
    midge_gate_multipliers *multipliers = &params->gates[gate];
    scale_products(node, gate, sum_scale, sum_scale, params);
    multipliers->peephole = midge_product_multiplier(
        cell_scale, operand_scale(node, midge_peephole_of(gate)), sum_scale);
    multipliers->norm = midge_multiplier_from_real((double)norm_scale / (double)gate_scale);
    multipliers->least_variance = (int32_t)MIDGE_MIN(least_variance, 0x1p30f);
}

static MIDGE_OWN_FRAME midge_status find_q8_numbers(midge_node *node,
                                                    midge_lstm_integer_params *params) {
    const midge_pass *pass = node->options;
    midge_tensor hidden = midge_pass_tensor(node, pass, MIDGE_LSTM_STATE);
    const float state_scale = hidden.scale;
    if (lists_hidden(node, pass))
        midge_node_read_tensor(node, midge_node_intermediate_index(node, HIDDEN), &hidden);
    MIDGE_TRY(start_params(node, hidden.scale, params));
    for (midge_gate gate = first_gate(node, pass); gate < MIDGE_GATES; gate++)
        scale_gate(node, gate, params);
    params->to_hidden = midge_product_multiplier(0x1p-15f, 0x1p-15f, hidden.scale);
    params->to_output = midge_product_multiplier(operand_scale(node, MIDGE_LSTM_PROJECTION),
                                                 hidden.scale, state_scale);
    // With a projection, LiteRT negates the hidden vector's zero point. That changes which values
    // saturate, so do the same.
    const int32_t zero_point =
        midge_pass_projects(node, pass) ? -hidden.zero_point : hidden.zero_point;
    params->hidden = (midge_q16){(int16_t)zero_point, INT8_MIN, INT8_MAX};
    return MIDGE_OK;
}

midge_status midge_emit_lstm_q8(midge_node *node, const midge_step_kind *kind, size_t scratch) {
    midge_lstm_integer_params params;
    MIDGE_TRY(find_q8_numbers(node, &params));
    return midge_emit_pass(node, node->options, kind, scratch, &params, sizeof params);
}

midge_status midge_lower_lstm_q8(midge_node *node) {
    return midge_emit_lstm_q8(node, &midge_step_lstm_q8, MIDGE_LSTM_Q8_SCRATCH);
}

// TFLite Micro multiplies these scales in double.
static midge_multiplier to_gate(const midge_node *node, uint32_t weights, uint32_t values) {
    const double product =
        (double)operand_scale(node, weights) * (double)operand_scale(node, values);
    return midge_multiplier_from_real(product / (double)gate_scale);
}

midge_status midge_emit_lstm_q16(midge_node *node, const midge_step_kind *kind, size_t scratch) {
    const midge_pass *pass = node->options;
    const midge_tensor state = midge_pass_tensor(node, pass, MIDGE_LSTM_STATE);
    midge_lstm_integer_params params;
    MIDGE_TRY(start_params(node, state.scale, &params));
    for (midge_gate gate = 0; gate < MIDGE_GATES; gate++) {
        params.gates[gate].input = to_gate(node, MIDGE_LSTM_WEIGHTS + gate, MIDGE_SEQUENCE_INPUT);
        params.gates[gate].recurrent =
            to_gate(node, MIDGE_LSTM_RECURRENT_WEIGHTS + gate, MIDGE_LSTM_STATE);
    }
    params.to_kept = midge_multiplier_from_real(0x1p-15);
    params.to_added =
        midge_multiplier_from_real(0x1p-30 / (double)operand_scale(node, MIDGE_LSTM_CELL));
    params.to_hidden = midge_multiplier_from_real(0x1p-30 / (double)state.scale);
    params.hidden = params.state = midge_q16_of(&state);
    return midge_emit_pass(node, pass, kind, scratch, &params, sizeof params);
}

midge_status midge_lower_lstm_q16(midge_node *node) {
    return midge_emit_lstm_q16(node, &midge_step_lstm_q16, MIDGE_LSTM_Q16_SCRATCH);
}

static midge_narrow_product narrow_product(const midge_tensor *product, float sum_scale) {
    return (midge_narrow_product){midge_product_multiplier(product->scale, 1.0f, sum_scale),
                                  midge_q8_format(MIDGE_INT8, product->zero_point)};
}

midge_status midge_lower_lstm_narrow(midge_node *node) {
    const midge_pass *pass = node->options;
    const midge_q16 all_of_int16 = {0, INT16_MIN, INT16_MAX};
    midge_lstm_narrow_params params = {0};
    midge_lstm_integer_params *common = &params.common;
    MIDGE_TRY(start_params(node, 0x1p-15f, common));
    for (midge_gate gate = MIDGE_GATE_FORGET; gate < MIDGE_GATES; gate++) {
        const uint32_t first = gate * NARROW_PER_GATE;
        const float sum_scale = midge_node_intermediate(node, first + SUM).scale;
        const midge_tensor input = midge_node_intermediate(node, first + INPUT_PRODUCT);
        const midge_tensor recurrent = midge_node_intermediate(node, first + RECURRENT_PRODUCT);
        scale_products(node, gate, input.scale, recurrent.scale, common);
        params.input[gate] = narrow_product(&input, sum_scale);
        params.recurrent[gate] = narrow_product(&recurrent, sum_scale);
        params.norm_scales[gate] = operand_scale(node, MIDGE_LSTM_NORMS + gate);
    }
    if (pass->cell_clip >= 1.0f)
        common->cell = all_of_int16;
    common->hidden = all_of_int16;
    common->to_hidden = rounding_shift(15);
    common->to_output = midge_product_multiplier(operand_scale(node, MIDGE_LSTM_PROJECTION),
                                                 0x1p-15f, operand_scale(node, MIDGE_LSTM_STATE));
    return midge_emit_pass(node, pass, &midge_step_lstm_narrow, MIDGE_LSTM_Q16_SCRATCH, &params,
                           sizeof params);
}
