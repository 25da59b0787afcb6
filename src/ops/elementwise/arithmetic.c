// ADD, SUB, MUL, DIV, SQUARED_DIFFERENCE and PRELU: the binary operators that apply scales and zero
// points.

#include <math.h>

#include "ops/elementwise/binary.h"
#include "ops/quantized.h"

typedef struct {
    midge_tensor a;
    midge_tensor b;
    midge_tensor output;
} node_tensors;

// Keep the mix of float and double in these expressions: it decides the last bit of the results.
static midge_binary_multipliers find_multipliers(midge_binary_function function,
                                                 const node_tensors *tensors) {
    const float a = tensors->a.scale, b = tensors->b.scale, output = tensors->output.scale;
    midge_binary_multipliers by = {0};
    if (function == MIDGE_BINARY_MUL && tensors->output.type != tensors->a.type &&
        fabsf(a * b / output * 0x1p23f - 1.0f) < 0x1p-9f) {
        by.output = (midge_multiplier){1 << 16, -8}; // From Q0.30, by way of Q0.15, to Q0.7.
    } else if (function == MIDGE_BINARY_MUL) {
        by.output = midge_multiplier_from_real((double)(a * b / output));
    } else if (function == MIDGE_BINARY_DIV) {
        by.output = midge_multiplier_from_real((double)(a / (b * output)));
    } else if (function == MIDGE_BINARY_PRELU) {
        by.a = midge_multiplier_from_real((double)(a / output));
        by.b = midge_multiplier_from_real((double)(a * b / output));
    } else {
        const double common = 2.0 * (double)MIDGE_MAX(a, b);
        double unit = common / (1 << midge_binary_shift(function, tensors->a.type != MIDGE_INT16));
        unit *= function == MIDGE_BINARY_SQUARED_DIFFERENCE ? unit : 1.0;
        by.a = midge_multiplier_from_real((double)a / common);
        by.b = midge_multiplier_from_real((double)b / common);
        by.output = midge_multiplier_from_real(unit / (double)output);
    }
    return by;
}

// With pot_scale_int16 and power-of-two scales, an int16 ADD or SUB only rounds the input with the
// smaller scale to the scale that the other input and the output share.
static void prefer_shifts(const node_tensors *tensors, midge_binary_multipliers *by) {
    int a, b, output;
    if (!midge_is_power_of_two(tensors->a.scale, &a) ||
        !midge_is_power_of_two(tensors->b.scale, &b) ||
        !midge_is_power_of_two(tensors->output.scale, &output) || output != MIDGE_MAX(a, b))
        return;
    const int32_t gained = midge_binary_shift(MIDGE_BINARY_ADD, false);
    by->a = (midge_multiplier){INT32_MAX, MIDGE_MAX(a - output - gained, -32)};
    by->b = (midge_multiplier){INT32_MAX, MIDGE_MAX(b - output - gained, -32)};
    by->output = (midge_multiplier){INT32_MAX, 0};
}

static bool asks_for_shifts(const midge_node *node) {
    const midge_field field = node->def->code == TFL_OP_ADD ? TFL_ADD_OPTIONS_POT_SCALE_INT16
                                                            : TFL_SUB_OPTIONS_POT_SCALE_INT16;
    // The field's default applies only if the node has an options table.
    return midge_file_options(&node->file, field).start && midge_option(node, field);
}

static midge_status prepare_quantized(midge_node *node, const node_tensors *tensors,
                                      midge_range range) {
    midge_binary_params *params = node->options;
    const midge_binary_function function = (midge_binary_function)params->function;
    const midge_tensor *a = &tensors->a, *b = &tensors->b, *output = &tensors->output;
    MIDGE_TRY(midge_expect_quantized_io(node));
    MIDGE_TRY(midge_expect_quantized(node, b));
    // The product of two int16 values with zero points would not fit 32 bits.
    if (b->type == MIDGE_INT16 && function != MIDGE_BINARY_DIV) {
        MIDGE_TRY(midge_expect_symmetric(node, a));
        MIDGE_TRY(midge_expect_symmetric(node, b));
    }

    midge_binary_multipliers by = find_multipliers(function, tensors);
    if (a->type != MIDGE_INT16 && function != MIDGE_BINARY_DIV) {
        params->numbers.q8 = (midge_binary_q8){
            midge_q8_of(a), midge_q8_of(b), midge_q8_within(output, range), by.a, by.b, by.output};
        return MIDGE_OK;
    }
    if (function <= MIDGE_BINARY_SUB && asks_for_shifts(node))
        prefer_shifts(tensors, &by);
    params->numbers.quantized = (midge_binary_quantized){
        .b_type = (uint8_t)b->type,
        .output_type = (uint8_t)output->type,
        .a_zero_point = (int16_t)a->zero_point,
        .b_zero_point = (int16_t)b->zero_point,
        .output = midge_q16_within(output, range),
        .multipliers = by,
    };
    return MIDGE_OK;
}

// 8-bit inputs and PRELU's int16 are always quantised. Any other int16 without a scale is a plain
// integer.
static bool has_quantized_operands(const midge_node *node) {
    const midge_tensor a = midge_node_input(node, 0);
    if (a.type != MIDGE_INT16)
        return midge_type_in(a.type, MIDGE_SET_Q8);
    return node->def->code == TFL_OP_PRELU || midge_node_quantization(node, &a).scales.count > 0;
}

bool midge_applies_scales(const midge_node *node) {
    const int32_t code = node->def->code;
    return (code == TFL_OP_ADD || code == TFL_OP_SUB || code == TFL_OP_MUL || code == TFL_OP_DIV ||
            code == TFL_OP_SQUARED_DIFFERENCE || code == TFL_OP_PRELU) &&
           has_quantized_operands(node);
}

static MIDGE_OWN_FRAME midge_status expect_second_type(midge_node *node, midge_type type) {
    const midge_tensor b = midge_node_input(node, 1);
    return midge_expect_type(node, &b, type);
}

static MIDGE_OWN_FRAME midge_status prepare_quantized_node(midge_node *node, midge_range range) {
    const node_tensors tensors = {midge_node_input(node, 0), midge_node_input(node, 1),
                                  midge_node_output(node, 0)};
    return prepare_quantized(node, &tensors, range);
}

static midge_status prepare_arithmetic(midge_node *node, midge_binary_function function,
                                       midge_range range) {
    const midge_type type = midge_node_input_type(node, 0),
                     output = midge_node_output_type(node, 0);
    const bool is_quantized = has_quantized_operands(node);
    const bool is_q16 = type == MIDGE_INT16 && is_quantized;
    const bool has_q8_slope = is_q16 && function == MIDGE_BINARY_PRELU;
    const bool has_q8_product =
        is_q16 && function == MIDGE_BINARY_MUL && midge_type_in(output, MIDGE_SET_Q8);
    MIDGE_TRY(expect_second_type(node, has_q8_slope ? MIDGE_INT8 : type));
    MIDGE_TRY(midge_prepare_binary(node, function, has_q8_product ? output : type));
    if (is_quantized)
        return prepare_quantized_node(node, range);
    if (type == MIDGE_COMPLEX64 && !midge_is_unbounded(range.min))
        return midge_invalid(node, "has a fused activation, but complex numbers have no order");
    ((midge_binary_params *)node->options)->numbers.f32 = range;
    return MIDGE_OK;
}

static midge_status prepare_fused(midge_node *node, midge_binary_function function,
                                  midge_field activation) {
    midge_range range;
    MIDGE_TRY(midge_read_activation(node, activation, &range));
    return prepare_arithmetic(node, function, range);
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

static midge_status prepare_div(midge_node *node) {
    return prepare_fused(node, MIDGE_BINARY_DIV, TFL_DIV_OPTIONS_FUSED_ACTIVATION_FUNCTION);
}

static midge_status prepare_squared_difference(midge_node *node) {
    return prepare_arithmetic(node, MIDGE_BINARY_SQUARED_DIFFERENCE,
                              (midge_range){-INFINITY, INFINITY});
}

static midge_status prepare_prelu(midge_node *node) {
    return prepare_arithmetic(node, MIDGE_BINARY_PRELU, (midge_range){-INFINITY, INFINITY});
}

static midge_status lower_arithmetic_quantized(midge_node *node) {
    return midge_lower_binary(node, &midge_step_binary_quantized);
}

static midge_status lower_int16(midge_node *node) {
    return has_quantized_operands(node) ? lower_arithmetic_quantized(node)
                                        : midge_lower_binary_integer(node);
}

static midge_status lower_mul_any(midge_node *node) {
    if (midge_node_input_type(node, 0) == MIDGE_COMPLEX64)
        return midge_lower_binary(node, &midge_step_mul_complex64);
    return midge_lower_binary_any(node);
}

enum {
    SET_I32 = MIDGE_SET(MIDGE_INT32),
    SET_WIDE_INTEGERS = SET_I32 | MIDGE_SET(MIDGE_INT64),
    SET_ADD_ANY = SET_WIDE_INTEGERS | MIDGE_SET(MIDGE_FLOAT16),
    SET_MUL_ANY = SET_ADD_ANY | MIDGE_SET(MIDGE_UINT32) | MIDGE_SET(MIDGE_COMPLEX64),
};

const midge_op_def midge_add_def = MIDGE_BINARY_DEF(TFL_OP_ADD, prepare_add);
static const midge_op_def sub = MIDGE_BINARY_DEF(TFL_OP_SUB, prepare_sub);
static const midge_op_def mul = MIDGE_BINARY_DEF(TFL_OP_MUL, prepare_mul);
// Limits of DIV: an integer or quantised divisor of zero fails the run.
static const midge_op_def division = MIDGE_BINARY_DEF(TFL_OP_DIV, prepare_div);
static const midge_op_def squared_difference_def =
    MIDGE_BINARY_DEF(TFL_OP_SQUARED_DIFFERENCE, prepare_squared_difference);
// Limits of PRELU: the slopes of an int16 input are int8.
static const midge_op_def prelu_def = MIDGE_BINARY_DEF(TFL_OP_PRELU, prepare_prelu);

const midge_operator midge_op_add_f32 = {&midge_add_def, MIDGE_SET_F32,
                                         .lower = midge_lower_binary_f32};
const midge_operator midge_op_add_q8 = {&midge_add_def, MIDGE_SET_Q8,
                                        .lower = midge_lower_binary_q8};
const midge_operator midge_op_add_q16 = {&midge_add_def, MIDGE_SET_Q16, .lower = lower_int16};
const midge_operator midge_op_add_any = {&midge_add_def, SET_ADD_ANY,
                                         .lower = midge_lower_binary_any};

const midge_operator midge_op_sub_f32 = {&sub, MIDGE_SET_F32, .lower = midge_lower_binary_f32};
const midge_operator midge_op_sub_q8 = {&sub, MIDGE_SET_Q8, .lower = midge_lower_binary_q8};
const midge_operator midge_op_sub_q16 = {&sub, MIDGE_SET_Q16, .lower = lower_int16};
const midge_operator midge_op_sub_any = {&sub, SET_WIDE_INTEGERS,
                                         .lower = midge_lower_binary_integer};

const midge_operator midge_op_mul_f32 = {&mul, MIDGE_SET_F32, .lower = midge_lower_binary_f32};
const midge_operator midge_op_mul_q8 = {&mul, MIDGE_SET_Q8, .lower = midge_lower_binary_q8};
const midge_operator midge_op_mul_q16 = {&mul, MIDGE_SET_Q16, .lower = lower_int16};
const midge_operator midge_op_mul_any = {&mul, SET_MUL_ANY, .lower = lower_mul_any};

const midge_operator midge_op_div_f32 = {&division, MIDGE_SET_F32, .lower = midge_lower_binary_f32};
const midge_operator midge_op_div_q8 = {&division, MIDGE_SET_Q8,
                                        .lower = lower_arithmetic_quantized};
const midge_operator midge_op_div_q16 = {&division, MIDGE_SET_Q16, .lower = lower_int16};
const midge_operator midge_op_div_any = {&division, SET_I32, .lower = midge_lower_binary_integer};

const midge_operator midge_op_squared_difference_f32 = {&squared_difference_def, MIDGE_SET_F32,
                                                        .lower = midge_lower_binary_f32};
const midge_operator midge_op_squared_difference_q8 = {&squared_difference_def, MIDGE_SET_Q8,
                                                       .lower = midge_lower_binary_q8};
const midge_operator midge_op_squared_difference_q16 = {&squared_difference_def, MIDGE_SET_Q16,
                                                        .lower = lower_int16};
const midge_operator midge_op_squared_difference_any = {&squared_difference_def, SET_I32,
                                                        .lower = midge_lower_binary_integer};

const midge_operator midge_op_prelu_f32 = {&prelu_def, MIDGE_SET_F32,
                                           .lower = midge_lower_binary_f32};
const midge_operator midge_op_prelu_q8 = {&prelu_def, MIDGE_SET_Q8, .lower = midge_lower_binary_q8};
const midge_operator midge_op_prelu_q16 = {&prelu_def, MIDGE_SET_Q16,
                                           .lower = lower_arithmetic_quantized};
