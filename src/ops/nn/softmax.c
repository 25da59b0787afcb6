// SOFTMAX, along the last axis.

#include <math.h>

#include "ops/quantized.h"
#include "steps/softmax.h"

static midge_status prepare(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    if (input.shape.rank == 0)
        return midge_invalid_tensor(node, &input, "is a scalar, expected rank 1 or more");
    MIDGE_TRY(midge_output_like_input(node));
    if (input.type == MIDGE_FLOAT32)
        return MIDGE_OK;

    MIDGE_TRY(midge_expect_quantized(node, &input));
    const float beta = midge_float_option(node, TFL_SOFTMAX_OPTIONS_BETA);
    if (!isfinite(beta) || beta < 0.0f)
        return midge_unsupported(node, "is quantised, so its beta must be finite and not negative");
    // uint8 models predate this rule, and get 256ths whatever they declare.
    const midge_tensor output = midge_node_output(node, 0);
    if (output.type == MIDGE_INT8 &&
        !(output.zero_point == -128 && fabsf(output.scale * 256 - 1) <= 0.001f))
        return midge_invalid_tensor(node, &output, "must have the scale 1/256 and zero point -128");
    return MIDGE_OK;
}

static midge_softmax_f32_params read_rows(const midge_node *node) {
    const midge_shape shape = midge_node_input(node, 0).shape;
    return (midge_softmax_f32_params){
        .rows = midge_shape_product(&shape, 0, shape.rank - 1),
        .depth = shape.dims[shape.rank - 1],
        .beta = midge_float_option(node, TFL_SOFTMAX_OPTIONS_BETA),
    };
}

static midge_status lower_f32(midge_node *node) {
    const midge_softmax_f32_params params = read_rows(node);
    return midge_emit_in_place(node, &midge_step_softmax_f32, &params, sizeof params);
}

static midge_status lower_q8(midge_node *node) {
    const int32_t one = 1 << 26; // In Q5.26.
    const midge_tensor input = midge_node_input(node, 0);
    const midge_softmax_f32_params rows = read_rows(node);
    const midge_multiplier multiplier =
        midge_multiplier_from_real((double)rows.beta * (double)input.scale * one);
    const midge_softmax_q8_params params = {
        .rows = rows.rows,
        .depth = rows.depth,
        .multiplier = multiplier,
        .radius = 31 * one >> MIDGE_MAX(multiplier.exponent, 0),
        .input = midge_q8_of(&input),
        .output = midge_q8_format(input.type, input.type == MIDGE_INT8 ? INT8_MIN : 0),
    };
    return midge_emit_in_place(node, &midge_step_softmax_q8, &params, sizeof params);
}

static const midge_op_def softmax = {TFL_OP_SOFTMAX, {1, 1, 1}, .prepare = prepare};

const midge_operator midge_op_softmax_f32 = {&softmax, MIDGE_SET_F32, .lower = lower_f32};
const midge_operator midge_op_softmax_q8 = {&softmax, MIDGE_SET_Q8, .lower = lower_q8};
