// NumericVerify, which the converter's quantisation debugger adds. It outputs the difference
// between a dequantised tensor and its float32 original.

#include "ops/custom.h"
#include "ops/elementwise/quantize.h"
#include "ops/quantized.h"
#include "steps/elementwise/quantize.h"

#include <math.h>

static midge_status prepare_numeric_verify(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor reference = midge_node_input(node, 1);
    MIDGE_TRY(midge_expect_type(node, &reference, MIDGE_FLOAT32));
    MIDGE_TRY(midge_expect_count(node, &reference, midge_shape_count(&input.shape)));
    MIDGE_TRY(midge_prepare_dequantize(node));

    midge_verify_params *params = node->options;
    *params = (midge_verify_params){(uint32_t)midge_shape_count(&input.shape), INFINITY};
    // The tolerance is in units of the input's scale. If it is below 0.1, LiteRT checks nothing.
    const float tolerance = midge_custom_float_or(node, "tolerance", 0.0f);
    if (midge_custom_integer_or(node, "log_if_failed", 0) && tolerance >= 0.1f) {
        if (input.type != MIDGE_FLOAT16)
            MIDGE_TRY(midge_expect_quantized(node, &input));
        params->limit = tolerance * input.scale;
    }
    return MIDGE_OK;
}

static midge_status lower_numeric_verify(midge_node *node) {
    if (midge_node_output_bytes(node, 0) == 0)
        return MIDGE_OK;
    const bool is_f16 = midge_node_input_type(node, 0) == MIDGE_FLOAT16;
    MIDGE_TRY(is_f16 ? midge_lower_dequantize_f16(node) : midge_lower_dequantize_integers(node));
    const midge_operand operands[] = {midge_output_operand(node, 0), midge_input_operand(node, 1)};
    return midge_emit(node, &midge_step_verify, node->options, sizeof(midge_verify_params),
                      operands);
}

// Limits of NumericVerify: it prints no statistics. With log_if_failed, the input has one scale.
static const midge_op_def numeric_verify = {
    TFL_OP_CUSTOM,
    {2, 2, 1},
    .has_effects = true, // It can fail the run, though nothing reads its output.
    .options_size = sizeof(midge_verify_params),
    .custom_name = "NumericVerify",
    .prepare = prepare_numeric_verify,
};

const midge_operator midge_op_numeric_verify = {
    &numeric_verify, MIDGE_SET_Q8 | MIDGE_SET_Q16 | MIDGE_SET(MIDGE_FLOAT16),
    .lower = lower_numeric_verify};
