// The binary steps for floating-point types.

#include "steps/elementwise/binary.h"

#include <math.h>

#include "base/type.h"
#include "numeric/floor_division.h"
#include "numeric/real.h"
#include "steps/elementwise/broadcast.h"

static midge_status run_binary(const midge_call *call, midge_span_function *function) {
    const midge_binary_params *params = call->params;
    const size_t size = midge_type_size((midge_type)params->type);
    return midge_run_spans(call, &params->loop, (midge_span_sizes){size, size, size}, function);
}

// float32 -----------------------------------------------------------------------------------------

static MIDGE_ALWAYS_INLINE midge_status map_f32(const midge_span *span,
                                                float (*function)(float, float)) {
    const midge_range range = ((const midge_binary_params *)span->params)->numbers.f32;
    const float *a = span->a;
    const float *b = span->b;
    float *output = span->output;
    for (size_t i = 0; i < span->count; i++)
        output[i] = midge_range_clamp(function(a[i], b[i]), range);
    return MIDGE_OK;
}

static float add(float a, float b) {
    return a + b;
}

static float subtract(float a, float b) {
    return a - b;
}

static float multiply(float a, float b) {
    return a * b;
}

static float prelu(float a, float slope) {
    return a * (a >= 0.0f ? 1.0f : slope);
}

static float squared_difference(float a, float b) {
    return (a - b) * (a - b);
}

static float divide(float a, float b) {
    return a / b;
}

static float maximum(float a, float b) {
    return MIDGE_MAXIMUM(a, b);
}

static float minimum(float a, float b) {
    return MIDGE_MINIMUM(a, b);
}

static midge_status span_f32(const midge_span *span) {
    switch (((const midge_binary_params *)span->params)->function) {
    case MIDGE_BINARY_ADD:
        return map_f32(span, add);
    case MIDGE_BINARY_SUB:
        return map_f32(span, subtract);
    case MIDGE_BINARY_MUL:
        return map_f32(span, multiply);
    case MIDGE_BINARY_PRELU:
        return map_f32(span, prelu);
    case MIDGE_BINARY_SQUARED_DIFFERENCE:
        return map_f32(span, squared_difference);
    case MIDGE_BINARY_DIV:
        return map_f32(span, divide);
    case MIDGE_BINARY_MAXIMUM:
        return map_f32(span, maximum);
    default:
        return map_f32(span, minimum);
    }
}

static midge_status run_binary_f32(const midge_call *call) {
    return run_binary(call, span_f32);
}

static midge_status span_floor_div(const midge_span *span) {
    return map_f32(span, midge_floor_div);
}

static midge_status run_floor_div_f32(const midge_call *call) {
    return run_binary(call, span_floor_div);
}

static midge_status span_floor_mod(const midge_span *span) {
    return map_f32(span, midge_floor_mod);
}

static midge_status run_floor_mod_f32(const midge_call *call) {
    return run_binary(call, span_floor_mod);
}

static midge_status span_pow(const midge_span *span) {
    return map_f32(span, powf);
}

static midge_status run_pow_f32(const midge_call *call) {
    return run_binary(call, span_pow);
}

// Other types -------------------------------------------------------------------------------------

static double apply_real(const midge_binary_params *params, double a, double b) {
    if (params->function == MIDGE_BINARY_MAXIMUM)
        return MIDGE_MAXIMUM(a, b);
    if (params->function == MIDGE_BINARY_MINIMUM)
        return MIDGE_MINIMUM(a, b);
    const double result = params->function == MIDGE_BINARY_ADD ? a + b : a * b;
    return MIDGE_MIN((double)params->numbers.f32.max,
                     MIDGE_MAX((double)params->numbers.f32.min, result));
}

static midge_status span_real(const midge_span *span) {
    const midge_binary_params *params = span->params;
    const midge_type type = (midge_type)params->type;
    for (size_t i = 0; i < span->count; i++) {
        const double a = midge_load_real(type, span->a, i);
        const double b = midge_load_real(type, span->b, i);
        midge_store_real(type, span->output, i, apply_real(params, a, b));
    }
    return MIDGE_OK;
}

static midge_status run_binary_real(const midge_call *call) {
    return run_binary(call, span_real);
}

static midge_status span_atan2(const midge_span *span) {
    const midge_type type = (midge_type)((const midge_binary_params *)span->params)->type;
    for (size_t i = 0; i < span->count; i++) {
        const double y = midge_load_real(type, span->a, i);
        midge_store_real(type, span->output, i, atan2(y, midge_load_real(type, span->b, i)));
    }
    return MIDGE_OK;
}

static midge_status run_atan2_real(const midge_call *call) {
    return run_binary(call, span_atan2);
}

static midge_status span_mul_complex64(const midge_span *span) {
    const float *a = span->a;
    const float *b = span->b;
    float *output = span->output;
    for (size_t i = 0; i < 2 * span->count; i += 2) {
        const float real = a[i] * b[i] - a[i + 1] * b[i + 1];
        output[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];
        output[i] = real;
    }
    return MIDGE_OK;
}

static midge_status run_mul_complex64(const midge_call *call) {
    return run_binary(call, span_mul_complex64);
}

const midge_step_kind midge_step_binary_f32 = {
    .run = run_binary_f32, .name = "binary_f32", .operand_count = 3};
const midge_step_kind midge_step_floor_div_f32 = {
    .run = run_floor_div_f32, .name = "floor_div_f32", .operand_count = 3};
const midge_step_kind midge_step_floor_mod_f32 = {
    .run = run_floor_mod_f32, .name = "floor_mod_f32", .operand_count = 3};
const midge_step_kind midge_step_pow_f32 = {
    .run = run_pow_f32, .name = "pow_f32", .operand_count = 3};
const midge_step_kind midge_step_binary_real = {
    .run = run_binary_real, .name = "binary_real", .operand_count = 3};
const midge_step_kind midge_step_atan2_real = {
    .run = run_atan2_real, .name = "atan2_real", .operand_count = 3};
const midge_step_kind midge_step_mul_complex64 = {
    .run = run_mul_complex64, .name = "mul_complex64", .operand_count = 3};
