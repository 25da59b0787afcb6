// The element-wise kernels for floats.

#include <float.h>
#include <math.h>

#include "maps.h"
#include "numeric/floor_division.h"
#include "numeric/round.h"

static float fake_quant(float x, midge_range range, float step) {
    return midge_roundf((midge_range_clamp(x, range) - range.min) * (1.0f / step)) * step +
           range.min;
}

static float exact_map(midge_map_function function, float x, float y,
                       const midge_map_numbers *numbers) {
    switch (function) {
    case MIDGE_MAP_ADD:
        return x + y;
    case MIDGE_MAP_SUB:
        return x - y;
    case MIDGE_MAP_MUL:
        return x * y;
    case MIDGE_MAP_DIV:
        return x / y;
    case MIDGE_MAP_MAXIMUM:
        return isunordered(x, y) ? NAN : fmaxf(x, y);
    case MIDGE_MAP_MINIMUM:
        return isunordered(x, y) ? NAN : fminf(x, y);
    case MIDGE_MAP_SQUARED_DIFFERENCE:
        return (x - y) * (x - y);
    case MIDGE_MAP_PRELU:
        return x < 0.0f ? x * y : x;
    case MIDGE_MAP_ABS:
        return fabsf(x);
    case MIDGE_MAP_NEG:
        return -x;
    case MIDGE_MAP_SQUARE:
        return x * x;
    case MIDGE_MAP_SQRT:
        return sqrtf(x);
    case MIDGE_MAP_RSQRT:
        return 1.0f / sqrtf(x);
    case MIDGE_MAP_LEAKY_RELU:
        return x < 0.0f ? x * numbers->slope : x;
    case MIDGE_MAP_HARD_SWISH:
        return x > FLT_MAX / 8 ? x
                               : x * midge_range_clamp(x + 3.0f, (midge_range){0.0f, 6.0f}) / 6.0f;
    case MIDGE_MAP_SIGN:
        return isnan(x) ? x : (float)((x > 0.0f) - (x < 0.0f));
    case MIDGE_MAP_FLOOR:
        return floorf(x);
    case MIDGE_MAP_CEIL:
        return ceilf(x);
    case MIDGE_MAP_ROUND:
        return rintf(x);
    case MIDGE_MAP_FAKE_QUANT:
        return fake_quant(x, numbers->levels.range, numbers->levels.step);
    case MIDGE_MAP_FLOOR_DIV:
        return midge_floor_div(x, y);
    case MIDGE_MAP_FLOOR_MOD:
        return midge_floor_mod(x, y);
    default:
        return x;
    }
}

static double curve(midge_map_function function, double x, double y) {
    switch (function) {
    case MIDGE_MAP_CUBE:
        return x * x * x;
    case MIDGE_MAP_SIN:
        return sin(x);
    case MIDGE_MAP_COS:
        return cos(x);
    case MIDGE_MAP_POW:
        return pow(x, y);
    case MIDGE_MAP_ATAN2:
        return atan2(x, y);
    case MIDGE_MAP_LOGISTIC:
        return 1.0 / (1.0 + exp(-x));
    case MIDGE_MAP_SILU:
        return x * (1.0 / (1.0 + exp(-x)));
    case MIDGE_MAP_TANH:
        return tanh(x);
    case MIDGE_MAP_EXP:
        return exp(x);
    case MIDGE_MAP_LOG:
        return log(x);
    case MIDGE_MAP_ELU:
        return x < 0.0 ? expm1(x) : x;
    case MIDGE_MAP_GELU:
        return x * erfc(-x / sqrt(2.0)) / 2.0;
    default:
        return x * (1.0 + tanh(0.7978845608028654 * (x + 0.044715 * x * x * x))) / 2.0;
    }
}

// GELU's error is a share of its input, and the logistic function has no subnormal results.
static double curve_tolerance(midge_map_function function, double x, double result) {
    const bool is_gelu = function == MIDGE_MAP_GELU || function == MIDGE_MAP_GELU_BY_TANH;
    if (function == MIDGE_MAP_SIN || function == MIDGE_MAP_COS) // Reducing x by pi is inexact.
        return 2.0 * (double)FLT_EPSILON * fabs(result) + fmin(fabs(x), 0x1p16) * 0x1p-50;
    if (function == MIDGE_MAP_POW || function == MIDGE_MAP_ATAN2)
        return (double)FLT_EPSILON * fabs(result) + 0x1p-149;
    if (function == MIDGE_MAP_SILU)
        return 5.0 * (double)FLT_EPSILON * fabs(result) + (double)FLT_MIN * fmax(fabs(x), 1.0);
    return 4.0 * (double)FLT_EPSILON * fabs(is_gelu ? x : result) +
           (function == MIDGE_MAP_LOGISTIC ? (double)FLT_MIN : 0x1p-149);
}

static bool is_curve(midge_map_function function) {
    return function >= MIDGE_MAP_CUBE && function != MIDGE_MAP_FLOOR_DIV &&
           function != MIDGE_MAP_FLOOR_MOD;
}

// Whole numbers, halves and exact multiples are where rounding and powers go wrong.
static void add_hard_cases(float *a, float *b, size_t count) {
    for (size_t i = 0; i < count && !current.is_timing; i++) {
        if (one_in(4))
            b[i] = (float)draw(-12, 12) / 2;
        if (one_in(4))
            a[i] = (float)draw(-40, 40) * (one_in(2) ? 0.5f : b[i]);
        if (one_in(8) && isnormal(a[i]))
            a[i] = nextafterf(a[i], one_in(2) ? a[i] * 2 : a[i]);
        if (one_in(16))
            a[i] = (float)draw(-90000, 90000) * 0.78539816f;
        if (current.flushes_subnormals && fpclassify(a[i]) == FP_SUBNORMAL)
            a[i] = 0.0f;
    }
}

void check_float_map(midge_map_function function, midge_map_kernel *kernel) {
    const size_t count = draw_size(MOST_ELEMENTS), size = sizeof(float);
    const bool is_binary = function < MIDGE_MAP_CLAMP || function >= MIDGE_MAP_FLOOR_DIV;
    float *a = current.is_timing ? guarded_floats(count) : any_floats(count);
    float *b = current.is_timing ? guarded_floats(count) : any_floats(count);
    add_hard_cases(a, b, count);
    map_arrays arrays = {count,
                         {a, is_binary ? b : NULL},
                         {size, is_binary ? size : 0},
                         size,
                         {.range = draw_range()}};
    midge_map_numbers *numbers = &arrays.numbers;
    if (function == MIDGE_MAP_LEAKY_RELU)
        numbers->slope = draw_float();
    if (function == MIDGE_MAP_FAKE_QUANT)
        *numbers = (midge_map_numbers){
            .levels = {{-4.0f, 6.0f}, ldexpf(1.0f + (float)draw(0, 3) / 7, draw(-26, 0))}};
    const float *output = run_map(kernel, &arrays);
    for (size_t i = 0; i < count; i++) {
        if (function == MIDGE_MAP_POW && isunordered(a[i], b[i])) {
            // Widening would hide a signalling NaN, for which powf(1, NaN) need not be 1.
            expect_near(output[i], (double)powf(a[i], b[i]), 0.0, i);
            continue;
        }
        if (is_curve(function)) {
            const double wanted = curve(function, (double)a[i], (double)b[i]);
            expect_near(output[i], wanted, curve_tolerance(function, (double)a[i], wanted), i);
            continue;
        }
        float wanted = exact_map(function, a[i], b[i], numbers);
        if (function <= MIDGE_MAP_CLAMP)
            wanted = midge_range_clamp(wanted, numbers->range);
        expect_near(output[i], (double)wanted, 0.0, i);
        if (function >= MIDGE_MAP_FLOOR && wanted == 0.0f)
            expect_bytes(&output[i], &wanted, size); // The sign of zero.
    }
}
