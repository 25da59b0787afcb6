// The kernels that map arrays element by element.

#include <float.h>
#include <math.h>

#include "harness.h"
#include "numeric/round.h"

enum { MOST_ELEMENTS = 512, BYTE_PAIRS = 1 << 16 };

static const char *const names[MIDGE_MAP_FUNCTIONS] = {"add",
                                                       "sub",
                                                       "mul",
                                                       "div",
                                                       "maximum",
                                                       "minimum",
                                                       "squared_difference",
                                                       "prelu",
                                                       "clamp",
                                                       "abs",
                                                       "neg",
                                                       "square",
                                                       "sqrt",
                                                       "rsqrt",
                                                       "leaky_relu",
                                                       "hard_swish",
                                                       "logistic",
                                                       "tanh",
                                                       "exp",
                                                       "log",
                                                       "elu",
                                                       "gelu",
                                                       "gelu_by_tanh",
                                                       "silu",
                                                       "add_q8",
                                                       "sub_q8",
                                                       "mul_q8",
                                                       "prelu_q8",
                                                       "look_up",
                                                       "quantize",
                                                       "quantize_row",
                                                       "dequantize"};

// Sometimes the output is the first input, which the caller therefore keeps a copy of.
static void *output_for(const void *a, size_t bytes, const void **input) {
    void *output = guarded_copy(a, bytes);
    *input = one_in(3) ? output : a;
    return output;
}

// Floats ------------------------------------------------------------------------------------------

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
    default:
        return x;
    }
}

static double curve(midge_map_function function, double x) {
    switch (function) {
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
    if (function == MIDGE_MAP_SILU)
        return 5.0 * (double)FLT_EPSILON * fabs(result) + (double)FLT_MIN * fmax(fabs(x), 1.0);
    return 4.0 * (double)FLT_EPSILON * fabs(is_gelu ? x : result) +
           (function == MIDGE_MAP_LOGISTIC ? (double)FLT_MIN : 0x1p-149);
}

static float *any_floats(size_t count) {
    float *values = guarded(count * sizeof(float));
    for (size_t i = 0; i < count; i++)
        values[i] = draw_any_float();
    return values;
}

static void check_floats(midge_map_function function, midge_map_kernel *kernel) {
    const size_t count = draw_size(MOST_ELEMENTS);
    const float *a = any_floats(count), *b = any_floats(count);
    const void *input;
    float *output = output_for(a, count * sizeof(float), &input);
    midge_map_numbers numbers = {.range = draw_range()};
    if (function == MIDGE_MAP_LEAKY_RELU)
        numbers.slope = draw_float();
    RUN(count, kernel(input, function < MIDGE_MAP_CLAMP ? (const void *)b : NULL, (void *)output,
                      count, &numbers));
    for (size_t i = 0; i < count; i++) {
        if (function >= MIDGE_MAP_LOGISTIC) {
            const double wanted = curve(function, (double)a[i]);
            expect_near(output[i], wanted, curve_tolerance(function, (double)a[i], wanted), i);
        } else {
            const float wanted = exact_map(function, a[i], b[i], &numbers);
            expect_near(output[i],
                        (double)(function <= MIDGE_MAP_CLAMP
                                     ? midge_range_clamp(wanted, numbers.range)
                                     : wanted),
                        0.0, i);
        }
    }
}

// Bytes -------------------------------------------------------------------------------------------

static double draw_scale(void) {
    const double mantissa = one_in(3) ? 1.0 : 1.5 + (double)draw_float() / 2.0;
    return ldexp(mantissa, one_in(8) ? draw(-12, 12) : draw(-1, 1));
}

static midge_map_numbers draw_binary(midge_map_function function) {
    midge_binary_q8 q;
    q.a = draw_format();
    q.b = draw_format();
    q.output = draw_format();
    if (function != MIDGE_MAP_ADD_Q8 && function != MIDGE_MAP_SUB_Q8) {
        q.a_multiplier = draw_multiplier(31);
        q.b_multiplier = q.output_multiplier = draw_multiplier(31);
        return (midge_map_numbers){.q8.exact = q};
    }
    const double a = draw_scale(), b = draw_scale(), common = 2.0 * fmax(a, b);
    q.a_multiplier = midge_multiplier_from_real(a / common);
    q.b_multiplier = midge_multiplier_from_real(b / common);
    q.output_multiplier =
        midge_multiplier_from_real(ldexp(common / draw_scale(), -MIDGE_ADD_Q8_SHIFT));
    return (midge_map_numbers){
        .q8 = {q, midge_quick_sum_of(&q, function == MIDGE_MAP_ADD_Q8 ? 1 : -1)}};
}

static uint8_t binary(midge_map_function function, uint8_t a, uint8_t b, const midge_binary_q8 *q) {
    if (function == MIDGE_MAP_ADD_Q8 || function == MIDGE_MAP_SUB_Q8)
        return midge_add_q8(a, b, function == MIDGE_MAP_ADD_Q8 ? 1 : -1, q);
    const int32_t x = midge_q8_load(a, q->a), y = midge_q8_load(b, q->b);
    if (function == MIDGE_MAP_MUL_Q8)
        return midge_q8_store(midge_rescale(x * y, q->output_multiplier), q->output);
    return midge_q8_store(x < 0 ? midge_rescale(x * y, q->b_multiplier)
                                : midge_rescale(x, q->a_multiplier),
                          q->output);
}

static void check_bytes(midge_map_function function, midge_map_kernel *kernel) {
    const bool is_table = function == MIDGE_MAP_LOOK_UP;
    const bool has_all_pairs = function <= MIDGE_MAP_SUB_Q8 && one_in(6);
    const size_t count = has_all_pairs ? BYTE_PAIRS : draw_size(MOST_ELEMENTS);
    uint8_t *a = guarded(count), *b = guarded(is_table ? UINT8_MAX + 1 : count),
            *wanted = guarded(count);
    const midge_map_numbers numbers = draw_binary(function);
    for (size_t i = 0; i < count; i++) {
        if (has_all_pairs) {
            a[i] = (uint8_t)i;
            b[i] = (uint8_t)(i >> 8);
        }
        wanted[i] = is_table ? b[a[i]] : binary(function, a[i], b[i], &numbers.q8.exact);
    }
    const void *input;
    uint8_t *output = output_for(a, count, &input);
    RUN(count, kernel(input, b, output, count, &numbers));
    expect_bytes(output, wanted, count);
}

// Conversions -------------------------------------------------------------------------------------

static midge_map_numbers draw_conversion(void) {
    const float scale = (float)draw_scale();
    return (midge_map_numbers){.conversion = {scale, draw_format()}};
}

static uint8_t quantized(bool is_row, float x, float scale, midge_q8 format) {
    if (!is_row)
        return midge_q8_store_float(midge_roundf(x / scale), format);
    const float steps = (float)(format.zero_point + INT8_MIN) + x * scale;
    format.zero_point = -INT8_MIN;
    return midge_q8_store_float(midge_roundf(steps), format);
}

static void check_quantize(bool is_row, midge_map_kernel *kernel) {
    const size_t count = draw_size(MOST_ELEMENTS);
    const midge_map_numbers numbers = draw_conversion();
    const float scale = numbers.conversion.scale;
    float *input = any_floats(count);
    uint8_t *output = guarded(count), *wanted = guarded(count);
    for (size_t i = 0; i < count; i++) {
        if (one_in(3)) { // On a tie, or just short of one.
            const float tie = (float)draw(-3, 2) + 0.5f;
            input[i] = is_row ? tie / scale : tie * scale;
            input[i] = one_in(2) ? input[i] : nextafterf(input[i], 0.0f);
        }
        wanted[i] = quantized(is_row, input[i], scale, numbers.conversion.format);
    }
    RUN(count, kernel((const void *)input, NULL, output, count, &numbers));
    expect_bytes(output, wanted, count);
}

static void check_dequantize(midge_map_kernel *kernel) {
    const size_t count = draw_size(MOST_ELEMENTS);
    const midge_map_numbers numbers = draw_conversion();
    const uint8_t *input = guarded(count);
    float *output = guarded(count * sizeof(float));
    RUN(count, kernel(input, NULL, (void *)output, count, &numbers));
    for (size_t i = 0; i < count; i++)
        expect_near(output[i],
                    (double)numbers.conversion.scale *
                        midge_q8_load(input[i], numbers.conversion.format),
                    0.0, i);
}

void check_maps(const midge_array_kernels *kernels) {
    for (midge_map_function function = 0; function < MIDGE_MAP_FUNCTIONS; function++) {
        begin(names[function]);
        if (function < MIDGE_MAP_ADD_Q8)
            check_floats(function, kernels->maps[function]);
        else if (function < MIDGE_MAP_QUANTIZE)
            check_bytes(function, kernels->maps[function]);
        else if (function < MIDGE_MAP_DEQUANTIZE)
            check_quantize(function == MIDGE_MAP_QUANTIZE_ROW, kernels->maps[function]);
        else
            check_dequantize(kernels->maps[function]);
    }
}
