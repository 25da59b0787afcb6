#include "ops/elementwise/binary.h"

#include <math.h>

#include "ops/quantized.h"

static midge_loop broadcast_loop(const midge_shape *a, const midge_shape *b,
                                 const midge_shape *output) {
    midge_loop loop = MIDGE_LOOP_ONCE;
    int32_t a_stride = 1, b_stride = 1;
    for (int32_t axis = 0; axis < output->rank; axis++) {
        const int32_t from_a = midge_shape_from_end(a, axis);
        const int32_t from_b = midge_shape_from_end(b, axis);
        midge_loop_wrap(&loop,
                        (midge_axis){midge_shape_from_end(output, axis),
                                     {from_a == 1 ? 0 : a_stride, from_b == 1 ? 0 : b_stride}});
        a_stride *= from_a;
        b_stride *= from_b;
    }
    return loop;
}

// Which of these products and quotients are float, and which double, decides the last bit.
static void set_multipliers(midge_binary_function function, float a, float b, float output,
                            midge_binary_q8 *q) {
    if (function == MIDGE_BINARY_MUL) {
        q->output_multiplier = midge_multiplier_from_real((double)(a * b / output));
    } else if (function == MIDGE_BINARY_PRELU) {
        q->a_multiplier = midge_multiplier_from_real((double)(a / output));
        q->b_multiplier = midge_multiplier_from_real((double)(a * b / output));
    } else {
        const double common = 2.0 * (double)MIDGE_MAX(a, b);
        q->a_multiplier = midge_multiplier_from_real((double)a / common);
        q->b_multiplier = midge_multiplier_from_real((double)b / common);
        q->output_multiplier =
            midge_multiplier_from_real(common / ((double)output * (1 << MIDGE_ADD_Q8_SHIFT)));
    }
}

static midge_status prepare(midge_node *node, midge_binary_function function, midge_range range) {
    const midge_tensor a = midge_node_input(node, 0);
    const midge_tensor b = midge_node_input(node, 1);
    midge_shape shape;
    MIDGE_TRY(midge_expect_type(node, &b, a.type));
    if (!midge_shape_broadcast(&a.shape, &b.shape, &shape))
        return midge_invalid_tensor(node, &b, "has shape %s, which does not broadcast with %s",
                                    midge_shape_text(&b.shape).text,
                                    midge_shape_text(&a.shape).text);
    MIDGE_TRY(midge_node_set_output(node, 0, a.type, &shape));

    midge_binary_params *params = node->options;
    params->function = (int32_t)function;
    params->loop = broadcast_loop(&a.shape, &b.shape, &shape);
    if (a.type == MIDGE_FLOAT32) {
        params->numbers.f32 = range;
        return MIDGE_OK;
    }
    MIDGE_TRY(midge_expect_quantized_ends(node));
    MIDGE_TRY(midge_expect_quantized(node, &b));
    const midge_tensor output = midge_node_output(node, 0);
    params->numbers.q8 = (midge_binary_q8){
        .a = midge_q8_of(&a), .b = midge_q8_of(&b), .output = midge_q8_within(&output, range)};
    set_multipliers(function, a.scale, b.scale, output.scale, &params->numbers.q8);
    return MIDGE_OK;
}

static midge_status prepare_fused(midge_node *node, midge_binary_function function,
                                  midge_field activation) {
    midge_range range;
    MIDGE_TRY(midge_read_activation(node, activation, &range));
    return prepare(node, function, range);
}

static midge_status prepare_add(midge_node *node) {
    return prepare_fused(node, MIDGE_BINARY_ADD, TFL_ADD_OPTIONS_FUSED_ACTIVATION_FUNCTION);
}

static midge_status prepare_sub(midge_node *node) {
    return prepare_fused(node, MIDGE_BINARY_SUB, TFL_SUB_OPTIONS_FUSED_ACTIVATION_FUNCTION);
}

static midge_status prepare_mul(midge_node *node) {
    return prepare_fused(node, MIDGE_BINARY_MUL, TFL_MUL_OPTIONS_FUSED_ACTIVATION_FUNCTION);
}

static midge_status prepare_prelu(midge_node *node) {
    return prepare(node, MIDGE_BINARY_PRELU, (midge_range){-INFINITY, INFINITY});
}

midge_status midge_emit_binary(midge_node *node, const midge_step_kind *kind, const void *params,
                               size_t params_size) {
    midge_overwrite_input(node, 0);
    midge_overwrite_input(node, 1);
    const midge_operand operands[] = {midge_input_operand(node, 0), midge_input_operand(node, 1),
                                      midge_output_operand(node, 0)};
    return midge_emit(node, kind, params, params_size, operands);
}

static midge_status lower(midge_node *node, const midge_step_kind *kind) {
    const midge_binary_params *params = node->options;
    return midge_emit_binary(node, kind, params,
                             sizeof *params - midge_loop_unused_bytes(&params->loop));
}

static midge_status lower_f32(midge_node *node) {
    return lower(node, &midge_step_binary_f32);
}

static midge_status lower_q8(midge_node *node) {
    return lower(node, &midge_step_binary_q8);
}

const midge_op_def midge_add_def = {
    TFL_OP_ADD, {2, 2, 1}, .options_size = sizeof(midge_binary_params), .prepare = prepare_add};
static const midge_op_def sub = {
    TFL_OP_SUB, {2, 2, 1}, .options_size = sizeof(midge_binary_params), .prepare = prepare_sub};
static const midge_op_def mul = {
    TFL_OP_MUL, {2, 2, 1}, .options_size = sizeof(midge_binary_params), .prepare = prepare_mul};
static const midge_op_def prelu = {
    TFL_OP_PRELU, {2, 2, 1}, .options_size = sizeof(midge_binary_params), .prepare = prepare_prelu};

const midge_operator midge_op_add_f32 = {&midge_add_def, MIDGE_SET_F32, .lower = lower_f32};
const midge_operator midge_op_add_q8 = {&midge_add_def, MIDGE_SET_Q8, .lower = lower_q8};
const midge_operator midge_op_sub_f32 = {&sub, MIDGE_SET_F32, .lower = lower_f32};
const midge_operator midge_op_sub_q8 = {&sub, MIDGE_SET_Q8, .lower = lower_q8};
const midge_operator midge_op_mul_f32 = {&mul, MIDGE_SET_F32, .lower = lower_f32};
const midge_operator midge_op_mul_q8 = {&mul, MIDGE_SET_Q8, .lower = lower_q8};
const midge_operator midge_op_prelu_f32 = {&prelu, MIDGE_SET_F32, .lower = lower_f32};
const midge_operator midge_op_prelu_q8 = {&prelu, MIDGE_SET_Q8, .lower = lower_q8};
