#include "steps/elementwise/unary.h"

#include <math.h>

#include "base/type.h"
#include "numeric/gelu.h"
#include "numeric/real.h"
#include "numeric/round.h"

static float fake_quant(float x, const midge_unary_params *params) {
    const float offset = midge_range_clamp(x, params->range) - params->range.min;
    return midge_roundf(offset * (1.0f / params->factor)) * params->factor + params->range.min;
}

static MIDGE_ALWAYS_INLINE float apply(midge_unary_function function, float x,
                                       const midge_unary_params *params) {
    switch (function) {
    case MIDGE_UNARY_CLAMP:
        return midge_range_clamp(x, params->range);
    case MIDGE_UNARY_LEAKY_RELU:
        return x * (x > 0.0f ? 1.0f : params->factor);
    case MIDGE_UNARY_ABS:
        return fabsf(x);
    case MIDGE_UNARY_NEG:
        return -x;
    case MIDGE_UNARY_HARD_SWISH:
        if (x > FLT_MAX / 8) // 6 * x could overflow.
            return x;
        return x * midge_range_clamp(x + 3.0f, (midge_range){0.0f, 6.0f}) / 6.0f;
    case MIDGE_UNARY_SQUARE:
        return x * x;
    case MIDGE_UNARY_SQRT:
        return sqrtf(x);
    case MIDGE_UNARY_RSQRT:
        return 1.0f / sqrtf(x);
    case MIDGE_UNARY_EXP:
        return expf(x);
    case MIDGE_UNARY_LOGISTIC:
        return 1.0f / (1.0f + expf(-x));
    case MIDGE_UNARY_TANH:
        return tanhf(x);
    case MIDGE_UNARY_ELU:
        return x < 0.0f ? expm1f(x) : x;
    case MIDGE_UNARY_GELU:
        return midge_gelu(x, erfcf);
    case MIDGE_UNARY_GELU_TANH:
        return midge_gelu_by_tanh(x, tanhf);
    case MIDGE_UNARY_SILU:
        return x * (1.0f / (1.0f + expf(-x)));
    case MIDGE_UNARY_LOG:
        return logf(x);
    case MIDGE_UNARY_SIN:
        return sinf(x);
    case MIDGE_UNARY_COS:
        return cosf(x);
    case MIDGE_UNARY_FLOOR:
        return floorf(x);
    case MIDGE_UNARY_CEIL:
        return ceilf(x);
    case MIDGE_UNARY_ROUND:
        return rintf(x);
    default:
        return fake_quant(x, params);
    }
}

// float32 -----------------------------------------------------------------------------------------

static midge_unary_function function_of(const midge_call *call) {
    return (midge_unary_function)((const midge_unary_params *)call->params)->function;
}

static MIDGE_ALWAYS_INLINE midge_status map(const midge_call *call, midge_unary_function function) {
    const midge_unary_params params = *(const midge_unary_params *)call->params;
    const float *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);
    for (size_t i = 0; i < params.count; i++)
        output[i] = apply(function, input[i], &params);
    return MIDGE_OK;
}

static MIDGE_ALWAYS_INLINE midge_status map_either(const midge_call *call,
                                                   midge_unary_function first,
                                                   midge_unary_function second) {
    return function_of(call) == first ? map(call, first) : map(call, second);
}

static midge_status run_unary_f32(const midge_call *call) {
    if (function_of(call) <= MIDGE_UNARY_LEAKY_RELU)
        return map_either(call, MIDGE_UNARY_CLAMP, MIDGE_UNARY_LEAKY_RELU);
    if (function_of(call) <= MIDGE_UNARY_NEG)
        return map_either(call, MIDGE_UNARY_ABS, MIDGE_UNARY_NEG);
    return map_either(call, MIDGE_UNARY_HARD_SWISH, MIDGE_UNARY_SQUARE);
}

static midge_status run_root_f32(const midge_call *call) {
    return map_either(call, MIDGE_UNARY_SQRT, MIDGE_UNARY_RSQRT);
}

static midge_status run_exp_f32(const midge_call *call) {
    return map_either(call, MIDGE_UNARY_EXP, MIDGE_UNARY_LOGISTIC);
}

static midge_status run_tanh_f32(const midge_call *call) {
    return map_either(call, MIDGE_UNARY_TANH, MIDGE_UNARY_ELU);
}

static midge_status run_gelu_f32(const midge_call *call) {
    return map_either(call, MIDGE_UNARY_GELU, MIDGE_UNARY_GELU_TANH);
}

static midge_status run_silu_f32(const midge_call *call) {
    return map(call, MIDGE_UNARY_SILU);
}

static midge_status run_log_f32(const midge_call *call) {
    return map(call, MIDGE_UNARY_LOG);
}

static midge_status run_sine_f32(const midge_call *call) {
    return map_either(call, MIDGE_UNARY_SIN, MIDGE_UNARY_COS);
}

static midge_status run_rounding_f32(const midge_call *call) {
    if (function_of(call) <= MIDGE_UNARY_CEIL)
        return map_either(call, MIDGE_UNARY_FLOOR, MIDGE_UNARY_CEIL);
    return map_either(call, MIDGE_UNARY_ROUND, MIDGE_UNARY_FAKE_QUANT);
}

// Other types -------------------------------------------------------------------------------------

static midge_status map_real(const midge_call *call,
                             double (*function)(double, const midge_unary_params *)) {
    const midge_unary_params *params = call->params;
    const midge_type type = (midge_type)params->type;
    const void *input = midge_call_operand(call, 0);
    void *output = midge_call_operand(call, 1);
    for (size_t i = 0; i < params->count; i++)
        midge_store_real(type, output, i, function(midge_load_real(type, input, i), params));
    return MIDGE_OK;
}

static double apply_as_float(double x, const midge_unary_params *params) {
    return (double)apply((midge_unary_function)params->function, (float)x, params);
}

static midge_status run_unary_real(const midge_call *call) {
    return map_real(call, apply_as_float);
}

static double sign(double x, const midge_unary_params *params) {
    (void)params;
    return isnan(x) ? x : (x > 0.0) - (x < 0.0);
}

static midge_status run_sign_real(const midge_call *call) {
    return map_real(call, sign);
}

static int64_t apply_to_integer(midge_unary_function function, int64_t x) {
    if (function == MIDGE_UNARY_NOT)
        return !x;
    if (function == MIDGE_UNARY_SIGN)
        return (x > 0) - (x < 0);
    return function == MIDGE_UNARY_NEG || x < 0 ? (int64_t)(0 - (uint64_t)x) : x;
}

static midge_status run_unary_integer(const midge_call *call) {
    const midge_unary_params *params = call->params;
    const midge_type type = (midge_type)params->type;
    const void *input = midge_call_operand(call, 0);
    void *output = midge_call_operand(call, 1);
    for (size_t i = 0; i < params->count; i++) {
        const int64_t x = midge_load_integer(type, input, i);
        midge_store_integer(type, output, i, apply_to_integer(function_of(call), x));
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_unary_f32 = {
    .run = run_unary_f32, .name = "unary_f32", .operand_count = 2};
const midge_step_kind midge_step_root_f32 = {
    .run = run_root_f32, .name = "root_f32", .operand_count = 2};
const midge_step_kind midge_step_exp_f32 = {
    .run = run_exp_f32, .name = "exp_f32", .operand_count = 2};
const midge_step_kind midge_step_tanh_f32 = {
    .run = run_tanh_f32, .name = "tanh_f32", .operand_count = 2};
const midge_step_kind midge_step_gelu_f32 = {
    .run = run_gelu_f32, .name = "gelu_f32", .operand_count = 2};
const midge_step_kind midge_step_silu_f32 = {
    .run = run_silu_f32, .name = "silu_f32", .operand_count = 2};
const midge_step_kind midge_step_log_f32 = {
    .run = run_log_f32, .name = "log_f32", .operand_count = 2};
const midge_step_kind midge_step_sine_f32 = {
    .run = run_sine_f32, .name = "sine_f32", .operand_count = 2};
const midge_step_kind midge_step_rounding_f32 = {
    .run = run_rounding_f32, .name = "rounding_f32", .operand_count = 2};
const midge_step_kind midge_step_unary_real = {
    .run = run_unary_real, .name = "unary_real", .operand_count = 2};
const midge_step_kind midge_step_sign_real = {
    .run = run_sign_real, .name = "sign_real", .operand_count = 2};
const midge_step_kind midge_step_unary_integer = {
    .run = run_unary_integer, .name = "unary_integer", .operand_count = 2};
