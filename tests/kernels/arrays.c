// The kernels that scale and convert arrays.

#include <float.h>
#include <math.h>

#include "harness.h"
#include "numeric/float16.h"
#include "numeric/round.h"

static const double epsilon = (double)FLT_EPSILON;

// Rows --------------------------------------------------------------------------------------------

static void check_softmax(const midge_array_kernels *kernels) {
    begin("softmax in two steps");
    const size_t length = draw_size(320);
    const float beta = ldexpf(1.0f, draw(-2, 3)), offset = (float)draw(-200, 200);
    float *input = guarded_floats(length);
    for (size_t i = 0; i < length; i++)
        input[i] = i && one_in(20) ? -INFINITY : input[i] + offset;
    if (one_in(10))
        input[draw(0, (int32_t)length - 1)] = NAN;
    float *output = guarded_copy(input, length * sizeof(float));
    float sum = 0.0f;
    RUN(length, sum = kernels->exponentiate_row(one_in(3) ? output : input, length, beta, output));
    kernels->scale_row(output, length, 1.0f / sum, output);
    double total = 0.0;
    for (size_t i = 0; i < length; i++)
        total += exp((double)beta * ((double)input[i] - (double)offset));
    for (size_t i = 0; i < length; i++) {
        const double wanted = exp((double)beta * ((double)input[i] - (double)offset)) / total;
        expect_near(output[i], wanted, 16 * epsilon * wanted, i);
    }
}

static void check_halves_of_softmax(const midge_array_kernels *kernels) {
    begin("exponentiate_row");
    const size_t length = draw_size(320);
    const float *input = guarded_floats(length), factor = draw_float();
    float *output = guarded(length * sizeof(float)), sum = 0.0f;
    RUN(length, sum = kernels->exponentiate_row(input, length, 2.0f, output));
    double greatest = (double)input[0], total = 0.0;
    for (size_t i = 0; i < length; i++)
        greatest = MIDGE_MAX(greatest, (double)input[i]); // With fmax, GCC 12 for AArch64 crashes.
    for (size_t i = 0; i < length; i++) {
        const double wanted = exp(2 * ((double)input[i] - greatest));
        expect_near(output[i], wanted, 8 * epsilon * wanted, i);
        total += wanted;
    }
    expect_near(sum, total, 16 * epsilon * total, length);

    begin("scale_row");
    RUN(length, kernels->scale_row(input, length, factor, output));
    for (size_t i = 0; i < length; i++)
        expect_near(output[i], (double)(float)(input[i] * factor), 0, i);
}

static void check_fill_masked(const midge_array_kernels *kernels) {
    begin("fill_masked");
    const size_t length = draw_size(320);
    const float *input = guarded_floats(length), fill = draw_float();
    const bool fills_where = one_in(2);
    uint8_t *mask = guarded(length);
    for (size_t i = 0; i < length; i++)
        mask[i] = one_in(2) ? mask[i] : 0;
    float *row = guarded_copy(input, length * sizeof(float));
    RUN(length, kernels->fill_masked(row, length, mask, fills_where, fill));
    for (size_t i = 0; i < length; i++)
        expect_near(row[i], (double)((mask[i] != 0) == fills_where ? fill : input[i]), 0, i);
}

static void check_find_range(const midge_array_kernels *kernels) {
    begin("find_range");
    const size_t count = draw_size(320);
    const float offset = (float)draw(-1, 1);
    float *values = guarded_floats(count);
    midge_range got, wanted = {0.0f, 0.0f};
    bool is_finite = true;
    for (size_t i = 0; i < count; i++) {
        values[i] = one_in(20) ? draw_any_float() : values[i] + offset;
        is_finite = is_finite && isfinite(values[i]);
        wanted = (midge_range){fminf(wanted.min, values[i]), fmaxf(wanted.max, values[i])};
    }
    RUN(count, got = kernels->find_range(values, count));
    expect_near(got.min, (double)(is_finite ? wanted.min : NAN), 0.0, 0);
    expect_near(got.max, (double)(is_finite ? wanted.max : NAN), 0.0, 1);
}

static void check_quantize_row(const midge_array_kernels *kernels) {
    begin("quantize_row");
    const size_t count = draw_size(512);
    const float factor = ldexpf(one_in(3) ? 1.0f : 1.5f + draw_float() / 2, draw(-12, 12));
    midge_q8 format = draw_format();
    float *input = guarded_floats(count);
    uint8_t *output = guarded(count), *wanted = guarded(count);
    for (size_t i = 0; i < count; i++) {
        const float tie = ((float)draw(-3, 2) + 0.5f) / factor;
        input[i] = !one_in(3) ? draw_any_float() : one_in(2) ? tie : nextafterf(tie, 0.0f);
    }
    RUN(count, kernels->quantize_row(input, count, (midge_row_scaling){factor, format}, output));
    const float zero_point = (float)midge_q8_signed_zero_point(format);
    format.zero_point = -INT8_MIN;
    for (size_t i = 0; i < count; i++)
        wanted[i] = midge_q8_store_float(midge_roundf(zero_point + input[i] * factor), format);
    expect_bytes(output, wanted, count);
}

static void check_quantize_rows(const midge_array_kernels *kernels) {
    begin("quantize_rows");
    const size_t rows = draw_size(70), length = draw_size(100), count = rows * length;
    const float offset = (float)draw(-1, 1);
    float *values = guarded_floats(count);
    for (size_t i = 0; i < count; i++)
        values[i] = one_in(200) ? draw_any_float() : values[i] + offset;
    if (one_in(4))
        memset(values, 0, length * sizeof(float));
    const size_t format_bytes = rows * sizeof(midge_row_format);
    const midge_row_quantization job = {
        values, rows, length, !one_in(2), one_in(2), guarded(count), guarded(format_bytes)};
    RUN(count, kernels->quantize_rows(&job));

    int8_t *wanted = guarded(length);
    const int32_t shift = job.is_unsigned ? 128 : 0;
    for (size_t row = 0; row < rows; row++) {
        const midge_row_format format =
            midge_quantize_row(values + row * length, length, 1, job.is_asymmetric, wanted);
        if (current.flushes_subnormals && format.scale < FLT_MIN * 1024)
            continue;
        expect_near(job.formats[row].scale, (double)format.scale, 0.0, row);
        expect_near((float)job.formats[row].zero_point, format.zero_point + shift, 0.0, row);
        for (size_t i = 0; i < length; i++)
            wanted[i] = (int8_t)(wanted[i] ^ shift);
        // A scale of NaN makes every result NaN, whatever the bytes are.
        expect_bytes(job.output + row * length, wanted, isnan(format.scale) ? 0 : length);
    }
}

// Casts -------------------------------------------------------------------------------------------

// Any float16 or bfloat16, or else a float32 at or beside the midpoint between two of them.
static float draw_cast_value(float (*widen)(uint16_t), bool is_exact) {
    const uint16_t bits = (uint16_t)draw(0, UINT16_MAX);
    if (is_exact || one_in(4))
        return is_exact ? widen(bits) : draw_any_float();
    const float midpoint = widen(bits) / 2 + widen((uint16_t)(bits + 1)) / 2;
    return one_in(2) ? midpoint : nextafterf(midpoint, one_in(2) ? INFINITY : -INFINITY);
}

static void check_cast(midge_cast_function function, midge_cast_kernel *kernel) {
    static const char *const names[MIDGE_CAST_FUNCTIONS] = {
        "cast_from_float16", "cast_to_float16", "cast_from_bfloat16", "cast_to_bfloat16"};
    begin(names[function]);
    const bool is_float16 = function <= MIDGE_CAST_TO_FLOAT16;
    const bool widens = function == MIDGE_CAST_FROM_FLOAT16 || function == MIDGE_CAST_FROM_BFLOAT16;
    float (*widen)(uint16_t) = is_float16 ? midge_float16_to_float : midge_bfloat16_to_float;
    uint16_t (*narrow)(float) = is_float16 ? midge_float_to_float16 : midge_float_to_bfloat16;
    const size_t count = draw_size(1024);
    float *wide = guarded(count * sizeof *wide), *wanted = guarded(count * sizeof *wanted);
    uint16_t *halves = guarded(count * sizeof *halves);
    for (size_t i = 0; i < count; i++) {
        const float value = draw_cast_value(widen, widens);
        wanted[i] = widen(narrow(value));
        if (widens)
            halves[i] = narrow(value);
        else
            wide[i] = value;
    }
    RUN(count, widens ? kernel((uint8_t *)halves, (uint8_t *)wide, count)
                      : kernel((uint8_t *)wide, (uint8_t *)halves, count));
    for (size_t i = 0; i < count; i++) {
        const float got = widens ? wide[i] : widen(halves[i]);
        if (!isnan(got) || !isnan(wanted[i]))
            expect_bytes(&got, &wanted[i], sizeof got);
    }
}

void check_arrays(const midge_array_kernels *kernels) {
    for (midge_cast_function function = 0; function < MIDGE_CAST_FUNCTIONS; function++)
        check_cast(function, kernels->casts[function]);
    check_softmax(kernels);
    check_halves_of_softmax(kernels);
    check_fill_masked(kernels);
    check_find_range(kernels);
    check_quantize_row(kernels);
    check_quantize_rows(kernels);
    check_unpacked_products(kernels);
    check_normalize(kernels);
    check_rotate(kernels);
}
