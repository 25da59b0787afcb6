// FULLY_CONNECTED. The input is flattened into rows, whatever its shape.

#include <math.h>

#include "ops/nn/weighted.h"

// With shuffled weights there is a second output, where LiteRT keeps a copy of the input while it
// works. Midge leaves it empty.
static midge_status read_format(midge_node *node, const midge_tensor *weights) {
    const int32_t format = midge_option(node, TFL_FULLY_CONNECTED_OPTIONS_WEIGHTS_FORMAT);
    const bool is_shuffled = format == TFL_FULLY_CONNECTED_OPTIONS_WEIGHTS_FORMAT_SHUFFLED4X16INT8;
    ((midge_weighted *)node->options)->is_shuffled = is_shuffled;
    if (!is_shuffled && format != TFL_FULLY_CONNECTED_OPTIONS_WEIGHTS_FORMAT_DEFAULT)
        return midge_unsupported_tensor(node, weights, "has the unknown format %d", (int)format);
    if (midge_vector_option(node, TFL_FULLY_CONNECTED_OPTIONS_QUANT_SPEC).count)
        return midge_unsupported(node, "has the option quant_spec, which is not supported");
    if (node->file.outputs.count != 1u + is_shuffled)
        return midge_invalid(node, "has %u outputs, expected %d",
                             (unsigned)node->file.outputs.count, 1 + is_shuffled);
    if (!is_shuffled)
        return MIDGE_OK;

    const midge_tensor input = midge_weighted_input(node);
    MIDGE_TRY(midge_expect_type(node, &input, MIDGE_UINT8));
    if (weights->shape.dims[0] % MIDGE_SHUFFLED_OUTPUTS != 0 ||
        weights->shape.dims[1] % MIDGE_SHUFFLED_INPUTS != 0)
        return midge_invalid_tensor(node, weights,
                                    "is shuffled with shape %p, expected multiples of 4 and 16",
                                    midge_as_text(&weights->shape));
    return midge_node_set_output(node, 1, MIDGE_UINT8, &(midge_shape){1, {0}});
}

static midge_status read_activation(midge_node *node, midge_weighted *weighted) {
    const midge_field field = TFL_FULLY_CONNECTED_OPTIONS_FUSED_ACTIVATION_FUNCTION;
    const int32_t activation = midge_option(node, field);
    if (weighted->scheme != MIDGE_SCHEME_HYBRID ||
        (activation != TFL_ACTIVATION_TANH && activation != TFL_ACTIVATION_SIGN_BIT))
        return midge_read_activation(node, field, &weighted->range);
    weighted->range = (midge_range){-INFINITY, INFINITY};
    weighted->curve = activation == TFL_ACTIVATION_TANH ? MIDGE_CURVE_TANH : MIDGE_CURVE_SIGN_BIT;
    return MIDGE_OK;
}

static MIDGE_OWN_FRAME midge_status read_fully_connected_shape(midge_node *node) {
    const midge_tensor input = midge_weighted_input(node);
    const midge_tensor weights = midge_weighted_weights(node);
    midge_fully_connected_options *options = node->options;
    midge_weighted *weighted = &options->weighted;
    MIDGE_TRY(midge_expect_rank(node, &weights, 2));
    MIDGE_TRY(read_format(node, &weights));

    const bool keeps_rank = midge_option(node, TFL_FULLY_CONNECTED_OPTIONS_KEEP_NUM_DIMS);
    const int32_t outputs = weights.shape.dims[0];
    const int32_t inputs = weights.shape.dims[1];
    const int32_t last = input.shape.rank - 1;
    const bool last_axis_fits = last >= 0 && input.shape.dims[last] == inputs;
    if (!last_axis_fits && (keeps_rank || inputs == 0 || midge_shape_count(&input.shape) % inputs))
        return midge_invalid_tensor(node, &input, "has shape %p, expected rows of %d",
                                    midge_as_text(&input.shape), (int)inputs);
    const int32_t rows = last_axis_fits ? midge_shape_product(&input.shape, 0, last)
                                        : midge_shape_count(&input.shape) / inputs;
    options->shape = (midge_fully_connected){rows, inputs, outputs};

    midge_shape shape = keeps_rank ? input.shape : (midge_shape){2, {rows}};
    shape.dims[shape.rank - 1] = outputs;
    const bool widens = weighted->is_shuffled || (input.type == MIDGE_UINT8 &&
                                                  midge_node_output_type(node, 0) == MIDGE_INT16);
    return midge_node_set_output(node, 0, widens ? MIDGE_INT16 : input.type, &shape);
}

static midge_status prepare_fully_connected(midge_node *node) {
    MIDGE_TRY(read_fully_connected_shape(node));
    MIDGE_TRY(midge_prepare_weighted(node, MIDGE_GEOMETRY_FULLY_CONNECTED, 0));
    midge_read_bias_type(node, TFL_FULLY_CONNECTED_OPTIONS_QUANTIZED_BIAS_TYPE);
    return read_activation(node, node->options);
}

static midge_status lower_fully_connected_f32(midge_node *node) {
    const midge_fully_connected_options *options = node->options;
    const midge_fully_connected_params params = {{.f32 = options->weighted.range}, options->shape};
    return midge_emit_weighted_f32(node, &midge_step_fully_connected_f32, &params, sizeof params);
}

static midge_status lower_fully_connected_q8(midge_node *node) {
    const midge_fully_connected_options *options = node->options;
    if (options->weighted.scheme != MIDGE_SCHEME_Q8)
        return midge_lower_layer_integer(node);
    const midge_fully_connected_params params = {{.q8 = midge_weighted_q8_of(node)},
                                                 options->shape};
    return midge_emit_weighted_integers(node, &midge_step_fully_connected_q8, &params,
                                        sizeof params);
}

// Limits of FULLY_CONNECTED: blockwise weights need a float32 input, and have no zero points and
// at most 65,535 blocks in a row. The option quant_spec is refused.
const midge_op_def midge_fully_connected_def = {
    TFL_OP_FULLY_CONNECTED,
    {2, 3, MIDGE_ANY_COUNT},
    .is_costly = true,
    .options_size = sizeof(midge_fully_connected_options),
    .prepare = prepare_fully_connected,
};

const midge_operator midge_op_fully_connected_f32 = {
    &midge_fully_connected_def, MIDGE_SET_F32, MIDGE_SET_F32, .lower = lower_fully_connected_f32};
const midge_operator midge_op_fully_connected_f16 = {
    &midge_fully_connected_def, MIDGE_SET_FLOATS, MIDGE_SET_F16, .lower = midge_lower_layer_real};
const midge_operator midge_op_fully_connected_hybrid = {&midge_fully_connected_def, MIDGE_SET_F32,
                                                        MIDGE_SET_Q8 | MIDGE_SET_Q4,
                                                        .lower = midge_lower_layer_hybrid};
const midge_operator midge_op_fully_connected_q4 = {
    &midge_fully_connected_def, MIDGE_SET_I8, MIDGE_SET_Q4, .lower = midge_lower_layer_integer};
const midge_operator midge_op_fully_connected_q8 = {
    &midge_fully_connected_def, MIDGE_SET_Q8, MIDGE_SET_Q8, .lower = lower_fully_connected_q8};
const midge_operator midge_op_fully_connected_q16 = {&midge_fully_connected_def, MIDGE_SET_Q16,
                                                     MIDGE_SET_I8 | MIDGE_SET_Q4 | MIDGE_SET_Q16,
                                                     .lower = midge_lower_layer_integer};
