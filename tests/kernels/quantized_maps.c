// The element-wise kernels for quantised values.

#include <math.h>

#include "maps.h"
#include "numeric/activation_q16.h"
#include "numeric/round.h"
#include "steps/elementwise/unary_quantized.h"

enum { BYTE_PAIRS = 1 << 16 };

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
    for (size_t i = 0; has_all_pairs && i < count; i++) {
        a[i] = (uint8_t)i;
        b[i] = (uint8_t)(i >> 8);
    }
    map_arrays arrays = {count, {a, b}, {1, !is_table}, 1, draw_binary(function)};
    const void *output = run_map(kernel, &arrays);
    for (size_t i = 0; i < count; i++)
        wanted[i] = is_table ? b[a[i]] : binary(function, a[i], b[i], &arrays.numbers.q8.exact);
    expect_bytes(output, wanted, count);
}

// Wider values ------------------------------------------------------------------------------------

static int32_t rescaled(midge_map_function function, int32_t a, int32_t b,
                        const midge_map_numbers *numbers) {
    if (function == MIDGE_MAP_SQRT_QUANTIZED)
        return (int32_t)fminf(
            midge_quantized_sqrt(a, numbers->scales.input, numbers->scales.output), 0x1p16f);
    if (function == MIDGE_MAP_PIECEWISE_LINEAR)
        return midge_rescale(a * numbers->slopes[a < 0].sign, numbers->slopes[a < 0].magnitude);
    if (function == MIDGE_MAP_PRELU_RESCALED)
        return a < 0 ? midge_rescale(a * b, numbers->rescaling.b)
                     : midge_rescale(a, numbers->rescaling.a);
    if (function == MIDGE_MAP_MUL_RESCALED)
        return midge_rescale(a * b, numbers->rescaling.output);
    a = midge_rescale(a * (1 << numbers->rescaling.shift), numbers->rescaling.a);
    b = midge_rescale(b * (1 << numbers->rescaling.shift), numbers->rescaling.b);
    const int32_t result = function == MIDGE_MAP_ADD_RESCALED   ? a + b
                           : function == MIDGE_MAP_SUB_RESCALED ? a - b
                                                                : (a - b) * (a - b);
    return midge_rescale(result, numbers->rescaling.output);
}

static midge_map_numbers draw_rescaling(midge_map_function function) {
    if (function == MIDGE_MAP_SQRT_QUANTIZED)
        return (midge_map_numbers){.scales = {(float)draw_scale(), (float)draw_scale() / 64}};
    midge_multiplier by[3];
    for (size_t i = 0; i < MIDGE_COUNT(by); i++)
        by[i] = draw_multiplier(MIDGE_MAX_MAP_EXPONENT);
    if (function == MIDGE_MAP_PIECEWISE_LINEAR) {
        midge_map_numbers numbers = {.slopes = {{one_in(2) ? -1 : 1, by[0]}, {-1, by[1]}}};
        numbers.slopes[1] = numbers.slopes[one_in(2)];
        return numbers;
    }
    if (function != MIDGE_MAP_MUL_RESCALED && function != MIDGE_MAP_PRELU_RESCALED) {
        const size_t larger = one_in(2);
        by[larger] = (midge_multiplier){1 << 30, 0};
        by[!larger] = one_in(4) ? by[larger] : draw_multiplier(-1);
    }
    return (midge_map_numbers){
        .rescaling = {by[0], by[1], by[2], function <= MIDGE_MAP_SUB_RESCALED ? 15 : 0}};
}

static int32_t *draw_values(size_t count) {
    int32_t *values = guarded(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = one_in(20) ? INT16_MIN : (int16_t)values[i] >> draw(0, 12);
    return values;
}

// Results that are far beyond 16 bits need only saturate alike.
static void expect_saturated(int32_t got, int32_t wanted, size_t index) {
    const int32_t most = 1 << 18;
    expect_near((float)midge_clamp(got, -most, most), midge_clamp(wanted, -most, most), 0.0, index);
}

static void check_rescaled(midge_map_function function, midge_map_kernel *kernel) {
    const size_t count = draw_size(MOST_ELEMENTS), size = sizeof(int32_t);
    int32_t *a = draw_values(count), *b = draw_values(count);
    map_arrays arrays = {count,
                         {a, b},
                         {size, function >= MIDGE_MAP_PIECEWISE_LINEAR ? 0 : size},
                         size,
                         draw_rescaling(function)};
    const int32_t *output = run_map(kernel, &arrays);
    for (size_t i = 0; i < count; i++)
        expect_saturated(output[i], rescaled(function, a[i], b[i], &arrays.numbers), i);
}

static int16_t curve_at(midge_map_function function, int16_t x, const midge_bounded_table *curve,
                        const midge_map_numbers *numbers) {
    if (function == MIDGE_MAP_INTERPOLATE)
        return midge_table_q16_at(&curve->table, x);
    if (function == MIDGE_MAP_INTERPOLATE_BOUNDED)
        return midge_bounded_table_at(curve, x);
    const int64_t half = ((int64_t)1 << numbers->sigmoid.shift) / 2;
    const int32_t argument =
        (int32_t)(((int64_t)x * numbers->sigmoid.multiplier + half) >> numbers->sigmoid.shift);
    return (int16_t)(function == MIDGE_MAP_TANH_Q16 ? midge_tanh_q16(argument)
                                                    : midge_logistic_q16(argument));
}

static void check_curve(midge_map_function function, midge_map_kernel *kernel) {
    const size_t count = one_in(50) ? UINT16_MAX + 1 : draw_size(MOST_ELEMENTS),
                 size = sizeof(int16_t);
    int16_t *a = guarded(count * size), *wanted = guarded(count * size);
    midge_bounded_table *curve = guarded(sizeof *curve);
    for (size_t i = 0; i < count; i++)
        a[i] = (int16_t)(count > MOST_ELEMENTS ? (int32_t)i
                         : one_in(4)           ? curve->bound + draw(-9, 140)
                                               : a[i]);
    map_arrays arrays = {count, {a, curve}, {size}, size};
    arrays.numbers.sigmoid.multiplier = draw(INT16_MAX / 2, INT16_MAX);
    arrays.numbers.sigmoid.shift = one_in(4) ? draw(0, 31) : draw(10, 15);
    const void *output = run_map(kernel, &arrays);
    for (size_t i = 0; i < count; i++)
        wanted[i] = curve_at(function, a[i], curve, &arrays.numbers);
    expect_bytes(output, wanted, count * size);
}

// Conversions -------------------------------------------------------------------------------------

static void check_quantize(bool is_wide, midge_map_kernel *kernel) {
    const size_t count = draw_size(MOST_ELEMENTS);
    const float scale = (float)draw_scale();
    const midge_q8 format = draw_format();
    float *input = one_in(2) ? any_floats(count) : guarded_floats(count);
    for (size_t i = 0; i < count; i++) {
        if (one_in(current.round % 3 ? 50 : 3)) { // On a tie, or just short of one.
            input[i] = ((float)(one_in(2) ? draw(-3, 2) : draw(-300, 300)) + 0.5f) * scale;
            input[i] = one_in(2) ? input[i] : nextafterf(input[i], 0.0f);
        }
    }
    map_arrays arrays = {count,
                         {input},
                         {sizeof(float)},
                         is_wide ? sizeof(int32_t) : 1,
                         {.conversion = {scale, format}}};
    const void *output = run_map(kernel, &arrays);
    for (size_t i = 0; i < count; i++) {
        const float whole = midge_roundf(input[i] / scale);
        if (is_wide)
            expect_near((float)((const int32_t *)output)[i],
                        isnan(whole) ? 0.0 : fmin(fmax((double)whole, -0x1p16), 0x1p16), 0.0, i);
        else
            expect_near(((const uint8_t *)output)[i], midge_q8_store_float(whole, format), 0.0, i);
    }
}

static void check_dequantize(bool is_wide, midge_map_kernel *kernel) {
    const size_t count = draw_size(MOST_ELEMENTS), size = is_wide ? sizeof(int16_t) : 1;
    const float scale = (float)draw_scale();
    const midge_q8 format = draw_format();
    void *input = guarded(count * size);
    map_arrays arrays = {count, {input}, {size}, sizeof(float), {.conversion = {scale, format}}};
    if (is_wide)
        arrays.numbers.scaling.zero_point = draw(INT16_MIN, INT16_MAX);
    const float *output = run_map(kernel, &arrays);
    for (size_t i = 0; i < count; i++) {
        const int32_t value = is_wide ? ((int16_t *)input)[i] - arrays.numbers.scaling.zero_point
                                      : midge_q8_load(((uint8_t *)input)[i], format);
        expect_near(output[i], (double)scale * value, 0.0, i);
    }
}

void check_quantized_map(midge_map_function function, midge_map_kernel *kernel) {
    if (function <= MIDGE_MAP_LOOK_UP)
        check_bytes(function, kernel);
    else if (function <= MIDGE_MAP_SQRT_QUANTIZED)
        check_rescaled(function, kernel);
    else if (function <= MIDGE_MAP_TANH_Q16)
        check_curve(function, kernel);
    else if (function == MIDGE_MAP_QUANTIZE || function == MIDGE_MAP_QUANTIZE_I32)
        check_quantize(function == MIDGE_MAP_QUANTIZE_I32, kernel);
    else
        check_dequantize(function == MIDGE_MAP_DEQUANTIZE_I16, kernel);
}
