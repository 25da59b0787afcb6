// The kernels that fold, resize and move arrays.

#include <float.h>
#include <math.h>

#include "harness.h"
#include "numeric/float16.h"
#include "numeric/round.h"

enum { MOST_CHANNELS = 192 };

static const double epsilon = (double)FLT_EPSILON;

// Pools -------------------------------------------------------------------------------------------

static const void *tap_of(const midge_pool *job, size_t size, size_t index, size_t tap) {
    return job->input + index / job->channels * job->pixel_stride +
           tap / job->columns * job->row_stride + tap % job->columns * job->column_stride +
           index % job->channels * size;
}

static float pooled_float(bool is_max, const midge_pool *job, size_t index) {
    float result = is_max ? -INFINITY : 0.0f;
    for (size_t tap = 0; tap < job->rows * job->columns; tap++) {
        const float value = *(const float *)tap_of(job, sizeof(float), index, tap);
        result = is_max && !isunordered(value, result) ? fmaxf(value, result) : result + value;
    }
    return midge_range_clamp(is_max ? result : result / job->divisor, job->range);
}

static uint8_t pooled_byte(midge_pool_function function, const midge_pool *job, size_t index) {
    const int32_t taps = (int32_t)(job->rows * job->columns);
    int32_t sum = 0, greatest = INT32_MIN;
    for (size_t tap = 0; tap < (size_t)taps; tap++) {
        const int32_t value =
            midge_q8_load(*(const uint8_t *)tap_of(job, 1, index, tap), job->input_format);
        sum += value;
        greatest = MIDGE_MAX(greatest, value);
    }
    return midge_q8_store(function == MIDGE_POOL_MAX_Q8 ? greatest
                          : function == MIDGE_POOL_SUM_Q8
                              ? midge_rescale(sum, job->multiplier)
                              : (int32_t)midge_round((double)sum / taps),
                          job->output_format);
}

static void check_pool(midge_pool_function function, void (*kernel)(const midge_pool *)) {
    static const char *const names[MIDGE_POOL_FUNCTIONS] = {
        "pool_sum_f32", "pool_max_f32", "pool_sum_q8", "pool_average_q8", "pool_max_q8"};
    begin(names[function]);
    const size_t size = function <= MIDGE_POOL_MAX_F32 ? sizeof(float) : 1;
    midge_pool job = {.divisor = 3.0f, .range = draw_range()};
    job.pixels = draw_size(4);
    job.rows = draw_size(4);
    job.columns = draw_size(4);
    job.channels = draw_size(MOST_CHANNELS);
    job.column_stride = (job.channels + draw_gap()) * size;
    job.pixel_stride = draw_size(2) * job.column_stride;
    const size_t row_bytes = span(job.pixels, job.pixel_stride,
                                  span(job.columns, job.column_stride, job.channels * size));
    job.row_stride = row_bytes + draw_gap() * size;
    job.multiplier = draw_multiplier(31);
    job.input_format = draw_format();
    job.output_format = function == MIDGE_POOL_MAX_Q8 ? job.input_format : draw_format();

    const size_t bytes = span(job.rows, job.row_stride, row_bytes),
                 count = job.pixels * job.channels;
    void *input = guarded(bytes);
    for (size_t i = 0; size > 1 && i < bytes / size; i++)
        ((float *)input)[i] = one_in(20) ? draw_any_float() : draw_float();
    void *output = guarded(count * size);
    job.input = input;
    job.output = output;
    RUN(count * job.rows * job.columns, kernel(&job));
    uint8_t *wanted = guarded(count);
    for (size_t i = 0; i < count; i++) {
        if (size > 1)
            expect_near(((float *)output)[i],
                        (double)pooled_float(function == MIDGE_POOL_MAX_F32, &job, i), 0.0, i);
        else
            wanted[i] = pooled_byte(function, &job, i);
    }
    expect_bytes(output, wanted, size > 1 ? 0 : count);
}

// Resizing ----------------------------------------------------------------------------------------

static midge_sample draw_sample(bool is_fixed, uint32_t inputs) {
    midge_sample sample = {draw(0, (int32_t)inputs - 1)};
    sample.upper = MIDGE_MIN(sample.lower + 1, (int32_t)inputs - 1);
    if (is_fixed)
        sample.weight.fixed = one_in(2) ? MIDGE_SAMPLE_ONE / 2 : draw(0, MIDGE_SAMPLE_ONE);
    else
        sample.weight.real = one_in(2) ? 0.5f : fabsf(draw_float());
    return sample;
}

static float share(midge_blend_function function, midge_sample sample, bool is_upper) {
    const float upper = function == MIDGE_BLEND_NEAREST ? 0.0f
                        : function == MIDGE_BLEND_I8
                            ? (float)sample.weight.fixed / (float)MIDGE_SAMPLE_ONE
                            : sample.weight.real;
    return is_upper ? upper : 1.0f - upper;
}

static double element(midge_blend_function function, const void *at) {
    return function == MIDGE_BLEND_F32  ? (double)*(const float *)at
           : function == MIDGE_BLEND_I8 ? *(const int8_t *)at
                                        : *(const uint8_t *)at;
}

// uint8 is defined by its roundings in float.
static double blended(midge_blend_function function, const midge_blend *job, size_t offset) {
    const midge_sample x = job->x[offset / job->pixel_bytes], y = job->y;
    double sum = 0.0;
    float rounded = 0.0f;
    for (size_t corner = 0; corner < 4; corner++) {
        const bool is_below = corner % 2, is_right = corner / 2;
        const double value =
            element(function, job->image + (size_t)(is_below ? y.upper : y.lower) * job->row_bytes +
                                  (size_t)(is_right ? x.upper : x.lower) * job->pixel_bytes +
                                  offset % job->pixel_bytes);
        const float down = share(function, y, is_below), across = share(function, x, is_right);
        sum += value * (double)down * (double)across;
        rounded += (float)value * down * across;
    }
    return function == MIDGE_BLEND_U8   ? (double)truncf(rounded + 0.5f)
           : function == MIDGE_BLEND_I8 ? midge_round(sum)
                                        : sum;
}

static void check_blend(midge_blend_function function, void (*kernel)(const midge_blend *)) {
    static const char *const names[MIDGE_BLEND_FUNCTIONS] = {"blend_nearest", "blend_f32",
                                                             "blend_u8", "blend_i8"};
    begin(names[function]);
    const size_t size = function == MIDGE_BLEND_F32 ? sizeof(float) : 1;
    const uint32_t height = draw_size(2), width = draw_size(3), channels = draw_size(MOST_CHANNELS),
                   pixels = draw_size(6);
    midge_sample *x = guarded(pixels * sizeof *x);
    for (size_t i = 0; i < pixels; i++)
        x[i] = draw_sample(function == MIDGE_BLEND_I8, width);
    const size_t inputs = (size_t)height * width * channels, count = (size_t)pixels * channels;
    midge_blend job = {size > 1 ? guarded_floats(inputs) : guarded(inputs), size * width * channels,
                       size * channels, .x = x, .pixels = pixels};
    job.y = draw_sample(function == MIDGE_BLEND_I8, height);
    job.output = guarded(count * size);
    RUN(count, kernel(&job));
    for (size_t i = 0; i < count; i++)
        expect_near((float)element(function, job.output + i * size),
                    blended(function, &job, i * size), 4 * epsilon, i);
}

// Rows --------------------------------------------------------------------------------------------

static void check_sum_rows(const midge_array_kernels *kernels) {
    begin("sum_rows");
    const size_t rows = draw_size(4), length = draw_size(320);
    const float *input = guarded_floats(rows * length);
    float *sums = guarded_floats(rows);
    RUN(rows * length, kernels->sum_rows(input, rows, length, 3.0f, sums));
    for (size_t row = 0; row < rows; row++) {
        double sum = 0.0;
        for (size_t i = 0; i < length; i++)
            sum += (double)input[row * length + i];
        expect_near(sums[row], sum / 3.0, epsilon * (double)length, row);
    }
}

static void check_softmax(const midge_array_kernels *kernels) {
    begin("softmax");
    const size_t length = draw_size(320);
    const float beta = ldexpf(1.0f, draw(-2, 3)), offset = (float)draw(-200, 200);
    float *input = guarded_floats(length);
    for (size_t i = 0; i < length; i++)
        input[i] = i && one_in(20) ? -INFINITY : input[i] + offset;
    if (one_in(10))
        input[draw(0, (int32_t)length - 1)] = NAN;
    float *output = guarded_copy(input, length * sizeof(float));
    RUN(length, kernels->softmax(one_in(3) ? output : input, length, beta, output));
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

// Moves -------------------------------------------------------------------------------------------

typedef enum { COPY, FILL, TRANSPOSE } movement;

// Rows of elements, which may run backwards.
typedef struct {
    uint8_t *buffer;
    size_t bytes;
    size_t first;
    ptrdiff_t stride;
} matrix;

static matrix draw_matrix(size_t rows, size_t columns, size_t size) {
    const size_t stride = (columns + draw_gap()) * size, bytes = span(rows, stride, columns * size);
    const bool is_reversed = one_in(4);
    return (matrix){guarded(bytes), bytes, is_reversed ? (rows - 1) * stride : 0,
                    is_reversed ? -(ptrdiff_t)stride : (ptrdiff_t)stride};
}

static ptrdiff_t place(const matrix *of, size_t row, size_t column, size_t size) {
    return (ptrdiff_t)(of->first + column * size) + (ptrdiff_t)row * of->stride;
}

static void check_move(const midge_array_kernels *kernels, const char *name, movement kind,
                       size_t size) {
    begin(name);
    const size_t rows = draw_size(kind == TRANSPOSE ? 192 : 8);
    const size_t columns = one_in(4) ? draw_size(4) : draw_size(kind == TRANSPOSE ? 48 : 1536);
    const matrix from = draw_matrix(rows, kind == FILL ? 1 : columns, size);
    const matrix to =
        kind == TRANSPOSE ? draw_matrix(columns, rows, size) : draw_matrix(rows, columns, size);
    uint8_t *wanted = guarded_copy(to.buffer, to.bytes);
    for (size_t y = 0; y < rows; y++) {
        for (size_t x = 0; x < columns; x++)
            memcpy(wanted + (kind == TRANSPOSE ? place(&to, x, y, size) : place(&to, y, x, size)),
                   from.buffer + place(&from, y, kind == FILL ? 0 : x, size), size);
    }
    const midge_move job = {from.buffer + from.first,
                            from.stride,
                            to.buffer + to.first,
                            to.stride,
                            rows,
                            columns * size};
    if (kind == COPY)
        RUN(rows * columns, kernels->copy_rows(&job));
    else if (kind == FILL)
        RUN(rows * columns, kernels->fill_rows(&job, size));
    else
        RUN(rows * columns,
            (size == 1 ? kernels->transpose_bytes : kernels->transpose_words)(&job));
    expect_bytes(to.buffer, wanted, to.bytes);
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
    for (midge_pool_function function = 0; function < MIDGE_POOL_FUNCTIONS; function++)
        check_pool(function, kernels->pools[function]);
    for (midge_blend_function function = 0; function < MIDGE_BLEND_FUNCTIONS; function++)
        check_blend(function, kernels->blends[function]);
    for (midge_cast_function function = 0; function < MIDGE_CAST_FUNCTIONS; function++)
        check_cast(function, kernels->casts[function]);
    check_sum_rows(kernels);
    check_softmax(kernels);
    check_halves_of_softmax(kernels);
    check_fill_masked(kernels);
    check_find_range(kernels);
    check_quantize_row(kernels);
    check_quantize_rows(kernels);
    check_unpacked_products(kernels);
    check_normalize(kernels);
    check_rotate(kernels);
    check_move(kernels, "copy_rows", COPY, 1);
    check_move(kernels, "fill_rows of bytes", FILL, 1);
    check_move(kernels, "fill_rows of words", FILL, MIDGE_WORD_BYTES);
    check_move(kernels, "transpose_bytes", TRANSPOSE, 1);
    check_move(kernels, "transpose_words", TRANSPOSE, MIDGE_WORD_BYTES);
}
