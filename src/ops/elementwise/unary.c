// The element-wise operators whose output has the type of their one input.

#include "ops/elementwise/unary.h"

#include <math.h>

#include "numeric/round.h"

// Nudges the range so that zero is exactly one of the quantised levels.
static midge_status read_fake_quant(midge_node *node, midge_unary_params *params) {
    const int32_t bits = midge_option(node, TFL_FAKE_QUANT_OPTIONS_NUM_BITS);
    const float min = midge_float_option(node, TFL_FAKE_QUANT_OPTIONS_MIN);
    const float max = midge_float_option(node, TFL_FAKE_QUANT_OPTIONS_MAX);
    if (midge_option(node, TFL_FAKE_QUANT_OPTIONS_NARROW_RANGE))
        return midge_unsupported(node, "has narrow_range, which is not supported");
    if (bits < 1 || bits > 30)
        return midge_invalid(node, "has num_bits %d, expected 1 to 30", (int)bits);

    const float steps = (float)((1 << bits) - 1);
    const float step = (max - min) / steps;
    if (!isnormal(step) || step < 0.0f)
        return midge_invalid(node, "needs a finite min and max, with min below max");
    const float zero = midge_roundf(midge_range_clamp(-min / step, (midge_range){0.0f, steps}));
    params->range = (midge_range){-zero * step, (steps - zero) * step};
    params->factor = step;
    return MIDGE_OK;
}

static midge_status read_unary_options(midge_node *node, midge_unary_params *params) {
    switch (node->def->code) {
    case TFL_OP_RELU:
        params->range.min = 0.0f;
        return MIDGE_OK;
    case TFL_OP_RELU6:
        params->range = (midge_range){0.0f, 6.0f};
        return MIDGE_OK;
    case TFL_OP_RELU_N1_TO_1:
        params->range = (midge_range){-1.0f, 1.0f};
        return MIDGE_OK;
    case TFL_OP_RELU_0_TO_1:
        params->range = (midge_range){0.0f, 1.0f};
        return MIDGE_OK;
    case TFL_OP_LEAKY_RELU:
        params->factor = midge_float_option(node, TFL_LEAKY_RELU_OPTIONS_ALPHA);
        return isfinite(params->factor) ? MIDGE_OK
                                        : midge_invalid(node, "has an alpha that is not finite");
    case TFL_OP_GELU:
        if (midge_option(node, TFL_GELU_OPTIONS_APPROXIMATE))
            params->function = MIDGE_UNARY_GELU_TANH;
        return MIDGE_OK;
    case TFL_OP_FAKE_QUANT:
        return read_fake_quant(node, params);
    default:
        return MIDGE_OK;
    }
}

typedef struct {
    midge_op_def def;
    midge_unary_function function;
} unary_def;

bool midge_unary_is_quantized(const midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const bool takes_integers = node->def->code == TFL_OP_ABS || node->def->code == TFL_OP_NEG;
    return midge_type_in(input.type, MIDGE_SET_Q8 | MIDGE_SET_Q16) &&
           (!takes_integers || midge_node_quantization(node, &input).scales.count > 0);
}

static midge_status prepare_unary(midge_node *node) {
    MIDGE_TRY(midge_output_like_input(node));
    const midge_tensor input = midge_node_input(node, 0);
    midge_unary_params *params = node->options;
    *params = (midge_unary_params){
        .count = (uint32_t)midge_shape_count(&input.shape),
        .function = (int16_t)((const unary_def *)node->def)->function,
        .type = (int16_t)input.type,
        .range = {-INFINITY, INFINITY},
    };
    MIDGE_TRY(read_unary_options(node, params));
    return midge_unary_is_quantized(node) ? midge_check_quantized_unary(node) : MIDGE_OK;
}

const midge_unary_params *midge_unary_of(const midge_node *node) {
    return node->def->prepare == prepare_unary ? node->options : NULL;
}

static midge_status lower_unary(midge_node *node, const midge_step_kind *kind) {
    return midge_emit_in_place(node, kind, node->options, sizeof(midge_unary_params));
}

static midge_status lower_unary_f32(midge_node *node) {
    return lower_unary(node, &midge_step_unary_f32);
}

static midge_status lower_root_f32(midge_node *node) {
    return lower_unary(node, &midge_step_root_f32);
}

static midge_status lower_exp_f32(midge_node *node) {
    return lower_unary(node, &midge_step_exp_f32);
}

static midge_status lower_tanh_f32(midge_node *node) {
    return lower_unary(node, &midge_step_tanh_f32);
}

static midge_status lower_gelu_f32(midge_node *node) {
    return lower_unary(node, &midge_step_gelu_f32);
}

static midge_status lower_silu_f32(midge_node *node) {
    return lower_unary(node, &midge_step_silu_f32);
}

static midge_status lower_log_f32(midge_node *node) {
    return lower_unary(node, &midge_step_log_f32);
}

static midge_status lower_sine_f32(midge_node *node) {
    return lower_unary(node, &midge_step_sine_f32);
}

static midge_status lower_rounding_f32(midge_node *node) {
    return lower_unary(node, &midge_step_rounding_f32);
}

static midge_status lower_unary_real(midge_node *node) {
    return lower_unary(node, &midge_step_unary_real);
}

static midge_status lower_unary_integer(midge_node *node) {
    return lower_unary(node, &midge_step_unary_integer);
}

static midge_status lower_lines_or_int8(midge_node *node) {
    return midge_unary_is_quantized(node) ? midge_lower_lines_q8(node) : lower_unary_integer(node);
}

static midge_status lower_lines_or_int16(midge_node *node) {
    return midge_unary_is_quantized(node) ? midge_lower_lines(node) : lower_unary_integer(node);
}

static bool is_real_function(const midge_node *node) {
    return midge_type_in(midge_node_input_type(node, 0), MIDGE_SET_REAL);
}

static midge_status lower_unary_any(midge_node *node) {
    return is_real_function(node) ? lower_unary_real(node) : lower_unary_integer(node);
}

static midge_status lower_sign(midge_node *node) {
    return is_real_function(node) ? lower_unary(node, &midge_step_sign_real)
                                  : lower_unary_integer(node);
}

enum {
    SET_BOOL = MIDGE_SET(MIDGE_BOOL),
    SET_WIDE = MIDGE_SET(MIDGE_INT32) | MIDGE_SET(MIDGE_INT64),
    SET_NEG_ANY = (int)MIDGE_SET_F16 | SET_WIDE,
    SET_SIGN = MIDGE_SET_REAL | MIDGE_SET(MIDGE_INT32),
};

#define UNARY_DEF(code, function)                                                                  \
    {                                                                                              \
        {code, {1, 1, 1}, .options_size = sizeof(midge_unary_params), .prepare = prepare_unary},   \
            function                                                                               \
    }

static const unary_def relu_def = UNARY_DEF(TFL_OP_RELU, MIDGE_UNARY_CLAMP);
const midge_operator midge_op_relu_f32 = {&relu_def.def, MIDGE_SET_F32, .lower = lower_unary_f32};
const midge_operator midge_op_relu_q8 = {&relu_def.def, MIDGE_SET_Q8,
                                         .lower = midge_lower_lines_q8};
const midge_operator midge_op_relu_q16 = {&relu_def.def, MIDGE_SET_Q16, .lower = midge_lower_lines};

static const unary_def relu6_def = UNARY_DEF(TFL_OP_RELU6, MIDGE_UNARY_CLAMP);
const midge_operator midge_op_relu6_f32 = {&relu6_def.def, MIDGE_SET_F32, .lower = lower_unary_f32};
const midge_operator midge_op_relu6_q8 = {&relu6_def.def, MIDGE_SET_Q8,
                                          .lower = midge_lower_lines_q8};
const midge_operator midge_op_relu6_q16 = {&relu6_def.def, MIDGE_SET_Q16,
                                           .lower = midge_lower_lines};

static const unary_def relu_n1_to_1_def = UNARY_DEF(TFL_OP_RELU_N1_TO_1, MIDGE_UNARY_CLAMP);
const midge_operator midge_op_relu_n1_to_1_f32 = {&relu_n1_to_1_def.def, MIDGE_SET_F32,
                                                  .lower = lower_unary_f32};
const midge_operator midge_op_relu_n1_to_1_q8 = {&relu_n1_to_1_def.def, MIDGE_SET_Q8,
                                                 .lower = midge_lower_lines_q8};

static const unary_def relu_0_to_1_def = UNARY_DEF(TFL_OP_RELU_0_TO_1, MIDGE_UNARY_CLAMP);
const midge_operator midge_op_relu_0_to_1_f32 = {&relu_0_to_1_def.def, MIDGE_SET_F32,
                                                 .lower = lower_unary_f32};
const midge_operator midge_op_relu_0_to_1_q8 = {&relu_0_to_1_def.def, MIDGE_SET_Q8,
                                                .lower = midge_lower_lines_q8};

static const unary_def leaky_relu_def = UNARY_DEF(TFL_OP_LEAKY_RELU, MIDGE_UNARY_LEAKY_RELU);
const midge_operator midge_op_leaky_relu_f32 = {&leaky_relu_def.def, MIDGE_SET_F32,
                                                .lower = lower_unary_f32};
const midge_operator midge_op_leaky_relu_q8 = {&leaky_relu_def.def, MIDGE_SET_Q8,
                                               .lower = midge_lower_lines_q8};
const midge_operator midge_op_leaky_relu_q16 = {&leaky_relu_def.def, MIDGE_SET_Q16,
                                                .lower = midge_lower_lines};

static const unary_def abs_def = UNARY_DEF(TFL_OP_ABS, MIDGE_UNARY_ABS);
const midge_operator midge_op_abs_f32 = {&abs_def.def, MIDGE_SET_F32, .lower = lower_unary_f32};
const midge_operator midge_op_abs_q8 = {&abs_def.def, MIDGE_SET_I8, .lower = lower_lines_or_int8};
const midge_operator midge_op_abs_q16 = {&abs_def.def, MIDGE_SET_Q16,
                                         .lower = lower_lines_or_int16};
const midge_operator midge_op_abs_any = {&abs_def.def, SET_WIDE, .lower = lower_unary_integer};

static const unary_def neg_def = UNARY_DEF(TFL_OP_NEG, MIDGE_UNARY_NEG);
const midge_operator midge_op_neg_f32 = {&neg_def.def, MIDGE_SET_F32, .lower = lower_unary_f32};
const midge_operator midge_op_neg_q8 = {&neg_def.def, MIDGE_SET_I8, .lower = lower_lines_or_int8};
const midge_operator midge_op_neg_q16 = {&neg_def.def, MIDGE_SET_Q16,
                                         .lower = lower_lines_or_int16};
const midge_operator midge_op_neg_any = {&neg_def.def, SET_NEG_ANY, .lower = lower_unary_any};

// Limits of HARD_SWISH: a quantised input's scale is less than 128 times the output's.
static const unary_def hard_swish_def = UNARY_DEF(TFL_OP_HARD_SWISH, MIDGE_UNARY_HARD_SWISH);
const midge_operator midge_op_hard_swish_f32 = {&hard_swish_def.def, MIDGE_SET_F32,
                                                .lower = lower_unary_f32};
const midge_operator midge_op_hard_swish_q8 = {&hard_swish_def.def, MIDGE_SET_Q8,
                                               .lower = midge_lower_curve_q8};

static const unary_def square_def = UNARY_DEF(TFL_OP_SQUARE, MIDGE_UNARY_SQUARE);
const midge_operator midge_op_square_f32 = {&square_def.def, MIDGE_SET_F32,
                                            .lower = lower_unary_f32};

// Limits of SQRT, RSQRT: a negative quantised value is taken as zero.
static const unary_def sqrt_def = UNARY_DEF(TFL_OP_SQRT, MIDGE_UNARY_SQRT);
const midge_operator midge_op_sqrt_f32 = {&sqrt_def.def, MIDGE_SET_F32, .lower = lower_root_f32};
const midge_operator midge_op_sqrt_q8 = {&sqrt_def.def, MIDGE_SET_I8,
                                         .lower = midge_lower_curve_q8};
const midge_operator midge_op_sqrt_q16 = {&sqrt_def.def, MIDGE_SET_Q16,
                                          .lower = midge_lower_sqrt_q16};

static const unary_def rsqrt_def = UNARY_DEF(TFL_OP_RSQRT, MIDGE_UNARY_RSQRT);
const midge_operator midge_op_rsqrt_f32 = {&rsqrt_def.def, MIDGE_SET_F32, .lower = lower_root_f32};
const midge_operator midge_op_rsqrt_q8 = {&rsqrt_def.def, MIDGE_SET_I8,
                                          .lower = midge_lower_curve_q8};
const midge_operator midge_op_rsqrt_q16 = {&rsqrt_def.def, MIDGE_SET_Q16,
                                           .lower = midge_lower_curve_q16};

static const unary_def exp_def = UNARY_DEF(TFL_OP_EXP, MIDGE_UNARY_EXP);
const midge_operator midge_op_exp_f32 = {&exp_def.def, MIDGE_SET_F32, .lower = lower_exp_f32};
const midge_operator midge_op_exp_q8 = {&exp_def.def, MIDGE_SET_I8, .lower = midge_lower_curve_q8};
const midge_operator midge_op_exp_q16 = {&exp_def.def, MIDGE_SET_Q16,
                                         .lower = midge_lower_curve_q16};

// Limits of LOGISTIC, TANH: an int16 output has the scale 2^-15.
static const unary_def logistic_def = UNARY_DEF(TFL_OP_LOGISTIC, MIDGE_UNARY_LOGISTIC);
const midge_operator midge_op_logistic_f32 = {&logistic_def.def, MIDGE_SET_F32,
                                              .lower = lower_exp_f32};
const midge_operator midge_op_logistic_q8 = {&logistic_def.def, MIDGE_SET_Q8,
                                             .lower = midge_lower_curve_q8};
const midge_operator midge_op_logistic_q16 = {&logistic_def.def, MIDGE_SET_Q16,
                                              .lower = midge_lower_sigmoid_q16};
const midge_operator midge_op_logistic_any = {&logistic_def.def, MIDGE_SET_F16,
                                              .lower = lower_unary_real};

static const unary_def tanh_def = UNARY_DEF(TFL_OP_TANH, MIDGE_UNARY_TANH);
const midge_operator midge_op_tanh_f32 = {&tanh_def.def, MIDGE_SET_F32, .lower = lower_tanh_f32};
const midge_operator midge_op_tanh_q8 = {&tanh_def.def, MIDGE_SET_Q8,
                                         .lower = midge_lower_curve_q8};
const midge_operator midge_op_tanh_q16 = {&tanh_def.def, MIDGE_SET_Q16,
                                          .lower = midge_lower_sigmoid_q16};
const midge_operator midge_op_tanh_any = {&tanh_def.def, MIDGE_SET_F16, .lower = lower_unary_real};

static const unary_def elu_def = UNARY_DEF(TFL_OP_ELU, MIDGE_UNARY_ELU);
const midge_operator midge_op_elu_f32 = {&elu_def.def, MIDGE_SET_F32, .lower = lower_tanh_f32};
const midge_operator midge_op_elu_q8 = {&elu_def.def, MIDGE_SET_I8, .lower = midge_lower_curve_q8};

static const unary_def gelu_def = UNARY_DEF(TFL_OP_GELU, MIDGE_UNARY_GELU);
const midge_operator midge_op_gelu_f32 = {&gelu_def.def, MIDGE_SET_F32, .lower = lower_gelu_f32};
const midge_operator midge_op_gelu_q8 = {&gelu_def.def, MIDGE_SET_Q8,
                                         .lower = midge_lower_curve_q8};
const midge_operator midge_op_gelu_q16 = {&gelu_def.def, MIDGE_SET_Q16,
                                          .lower = midge_lower_curve_q16};
const midge_operator midge_op_gelu_any = {&gelu_def.def, MIDGE_SET_F16, .lower = lower_unary_real};

// x * logistic(x), which the pass `gates` writes.
static const unary_def silu_def = {{TFL_OP_CUSTOM,
                                    {1, 1, 1},
                                    .options_size = sizeof(midge_unary_params),
                                    .custom_name = "midge.silu",
                                    .prepare = prepare_unary},
                                   MIDGE_UNARY_SILU};
const midge_operator midge_op_midge_silu = {&silu_def.def, MIDGE_SET_F32, .lower = lower_silu_f32};

static const unary_def log_def = UNARY_DEF(TFL_OP_LOG, MIDGE_UNARY_LOG);
const midge_operator midge_op_log_f32 = {&log_def.def, MIDGE_SET_F32, .lower = lower_log_f32};
const midge_operator midge_op_log_q8 = {&log_def.def, MIDGE_SET_I8, .lower = midge_lower_curve_q8};
const midge_operator midge_op_log_q16 = {&log_def.def, MIDGE_SET_Q16,
                                         .lower = midge_lower_curve_q16};

static const unary_def sin_def = UNARY_DEF(TFL_OP_SIN, MIDGE_UNARY_SIN);
const midge_operator midge_op_sin_f32 = {&sin_def.def, MIDGE_SET_F32, .lower = lower_sine_f32};
const midge_operator midge_op_sin_any = {&sin_def.def, MIDGE_SET_F16, .lower = lower_unary_real};

static const unary_def cos_def = UNARY_DEF(TFL_OP_COS, MIDGE_UNARY_COS);
const midge_operator midge_op_cos_f32 = {&cos_def.def, MIDGE_SET_F32, .lower = lower_sine_f32};
const midge_operator midge_op_cos_any = {&cos_def.def, MIDGE_SET_F16, .lower = lower_unary_real};

static const unary_def floor_def = UNARY_DEF(TFL_OP_FLOOR, MIDGE_UNARY_FLOOR);
const midge_operator midge_op_floor_f32 = {&floor_def.def, MIDGE_SET_F32,
                                           .lower = lower_rounding_f32};
const midge_operator midge_op_floor_any = {&floor_def.def, MIDGE_SET_F16,
                                           .lower = lower_unary_real};

static const unary_def ceil_def = UNARY_DEF(TFL_OP_CEIL, MIDGE_UNARY_CEIL);
const midge_operator midge_op_ceil_f32 = {&ceil_def.def, MIDGE_SET_F32,
                                          .lower = lower_rounding_f32};

static const unary_def round_def = UNARY_DEF(TFL_OP_ROUND, MIDGE_UNARY_ROUND);
const midge_operator midge_op_round_f32 = {&round_def.def, MIDGE_SET_F32,
                                           .lower = lower_rounding_f32};
const midge_operator midge_op_round_any = {&round_def.def, MIDGE_SET_F16,
                                           .lower = lower_unary_real};

// Limits of FAKE_QUANT: narrow_range is not supported.
static const unary_def fake_quant_def = UNARY_DEF(TFL_OP_FAKE_QUANT, MIDGE_UNARY_FAKE_QUANT);
const midge_operator midge_op_fake_quant = {&fake_quant_def.def, MIDGE_SET_F32,
                                            .lower = lower_rounding_f32};

static const unary_def sign_def = UNARY_DEF(TFL_OP_SIGN, MIDGE_UNARY_SIGN);
const midge_operator midge_op_sign = {&sign_def.def, SET_SIGN, .lower = lower_sign};

static const unary_def logical_not_def = UNARY_DEF(TFL_OP_LOGICAL_NOT, MIDGE_UNARY_NOT);
const midge_operator midge_op_logical_not = {&logical_not_def.def, SET_BOOL,
                                             .lower = lower_unary_integer};
