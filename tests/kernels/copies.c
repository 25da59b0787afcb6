// The kernels that copy, gather, transpose and resize.

#include <float.h>
#include <math.h>

#include "harness.h"
#include "kernels/copies.h"
#include "numeric/round.h"

// Rows, which may run backwards, in one or two planes.
typedef struct {
    uint8_t *buffer;
    size_t bytes;
    ptrdiff_t first;
    ptrdiff_t stride;
    ptrdiff_t plane_stride;
} rows_in_memory;

static rows_in_memory draw_rows(size_t planes, size_t rows, size_t row_bytes, size_t gap_unit) {
    const size_t stride = row_bytes + (one_in(2) ? (size_t)draw(0, 3) : draw_gap()) * gap_unit;
    const size_t plane_bytes = span(rows, stride, row_bytes);
    const size_t plane_stride = plane_bytes + draw_gap();
    const size_t bytes = span(planes, plane_stride, plane_bytes);
    const bool is_reversed = one_in(4);
    return (rows_in_memory){
        guarded(bytes), bytes, is_reversed ? (ptrdiff_t)((rows - 1) * stride) : 0,
        is_reversed ? -(ptrdiff_t)stride : (ptrdiff_t)stride, (ptrdiff_t)plane_stride};
}

static ptrdiff_t row_start(const rows_in_memory *of, size_t plane, size_t row) {
    return of->first + (ptrdiff_t)plane * of->plane_stride + (ptrdiff_t)row * of->stride;
}

static midge_move move_between(const rows_in_memory *from, const rows_in_memory *to, size_t rows,
                               size_t row_bytes) {
    return (midge_move){from->buffer + from->first,
                        from->stride,
                        to->buffer + to->first,
                        to->stride,
                        rows,
                        row_bytes};
}

typedef enum { COPY, GATHER, SCATTER } addressing;

static void check_rows(const midge_copy_kernels *kernels, const char *name, addressing kind,
                       uint32_t most_bytes) {
    begin(name);
    const size_t bytes = draw_size(most_bytes), rows = draw_size(most_bytes > 200 ? 3 : 150);
    const size_t count = draw_size(2);
    const rows_in_memory from = draw_rows(count, rows, bytes, bytes < 8 ? bytes : 1);
    const rows_in_memory to = draw_rows(count, rows, bytes, one_in(2));
    uint8_t *wanted = guarded_copy(to.buffer, to.bytes);
    int32_t *offsets = guarded(rows * sizeof *offsets);
    for (size_t row = 0; row < rows; row++) {
        const size_t other = (size_t)draw(0, (int32_t)rows - 1);
        offsets[row] = (int32_t)other * (int32_t)(kind == GATHER ? from.stride : to.stride);
        for (size_t plane = 0; plane < count; plane++)
            memcpy(wanted + row_start(&to, plane, kind == SCATTER ? other : row),
                   from.buffer + row_start(&from, plane, kind == GATHER ? other : row), bytes);
    }
    const midge_move job = move_between(&from, &to, rows, bytes);
    const midge_planes planes = {count, from.plane_stride, to.plane_stride};
    if (kind == COPY)
        RUN(count * rows * bytes, kernels->copy(&job, &planes));
    else
        RUN(count * rows * bytes,
            (kind == GATHER ? kernels->gather : kernels->scatter)(&job, &planes, offsets));
    expect_bytes(to.buffer, wanted, to.bytes);
}

static void check_fill(const midge_copy_kernels *kernels, size_t size) {
    begin("fill");
    const size_t rows = draw_size(4), columns = draw_size(150);
    const rows_in_memory from = draw_rows(1, rows, size, 1),
                         to = draw_rows(1, rows, columns * size, 1);
    uint8_t *wanted = guarded_copy(to.buffer, to.bytes);
    for (size_t y = 0; y < rows; y++) {
        for (size_t x = 0; x < columns; x++)
            memcpy(wanted + row_start(&to, 0, y) + x * size, from.buffer + row_start(&from, 0, y),
                   size);
    }
    const midge_move job = move_between(&from, &to, rows, columns * size);
    RUN(rows * columns, kernels->fill(&job, size));
    expect_bytes(to.buffer, wanted, to.bytes);
}

static void check_transpose(const midge_copy_kernels *kernels, size_t size, uint32_t most_rows,
                            uint32_t most_columns) {
    begin("transpose");
    const size_t rows = draw_size(most_rows), columns = draw_size(most_columns);
    const rows_in_memory from = draw_rows(1, rows, columns * size, one_in(2) * size);
    const rows_in_memory to = draw_rows(1, columns, rows * size, one_in(2) * size);
    uint8_t *wanted = guarded_copy(to.buffer, to.bytes);
    for (size_t y = 0; y < rows; y++) {
        for (size_t x = 0; x < columns; x++)
            memcpy(wanted + row_start(&to, 0, x) + y * size,
                   from.buffer + row_start(&from, 0, y) + x * size, size);
    }
    const midge_move job = move_between(&from, &to, rows, columns * size);
    RUN(rows * columns, kernels->transpose(&job, size));
    expect_bytes(to.buffer, wanted, to.bytes);
}

static void check_add_offsets(const midge_copy_kernels *kernels, size_t size) {
    begin("add_offsets");
    const size_t count = draw_size(100), index_stride = draw_size(3);
    const int32_t limit = draw(1, 1000), stride = draw(-100, 100);
    uint8_t *indices = guarded(span(count, index_stride, 1) * size);
    int32_t *offsets = guarded(count * sizeof *offsets), *wanted = guarded(count * sizeof *wanted);
    for (size_t i = 0; i < count; i++) {
        const int64_t index = draw(0, limit - 1);
        memcpy(indices + i * index_stride * size, &index, size);
        offsets[i] = draw(0, 1000);
        wanted[i] = offsets[i] + (int32_t)index * stride;
    }
    const bool should_pass = !one_in(3);
    if (!should_pass) {
        const int64_t bad[] = {-1, limit, (int64_t)1 << 32};
        memcpy(indices + (size_t)draw(0, (int32_t)count - 1) * index_stride * size,
               &bad[draw(0, size == sizeof(int64_t) ? 2 : 1)], size);
    }
    bool passes;
    RUN(count,
        passes = kernels->add_offsets(indices, size, index_stride, count, limit, stride, offsets));
    expect_bytes(&passes, &should_pass, sizeof passes);
    expect_bytes(offsets, wanted, passes && !current.is_timing ? count * sizeof *offsets : 0);
}

// Resizing ----------------------------------------------------------------------------------------

static const int32_t weight_ones[MIDGE_BILINEAR_TYPES] = {
    [MIDGE_BILINEAR_I8] = MIDGE_SAMPLE_ONE, [MIDGE_BILINEAR_I16] = MIDGE_FINE_SAMPLE_ONE};

static midge_sample draw_sample(midge_bilinear_type type, size_t inputs, size_t pixel_bytes) {
    const size_t lower = (size_t)draw(0, (int32_t)inputs - 1),
                 upper = MIDGE_MIN(lower + 1, inputs - 1);
    midge_sample sample = {(int32_t)(lower * pixel_bytes), (int32_t)(upper * pixel_bytes)};
    if (weight_ones[type])
        sample.weight.fixed = one_in(2) ? weight_ones[type] / 2 : draw(0, weight_ones[type]);
    else
        sample.weight.real = one_in(2) ? 0.5f : fabsf(draw_float());
    return sample;
}

static float share(midge_bilinear_type type, midge_sample sample, bool is_upper) {
    const float upper = weight_ones[type] ? (float)sample.weight.fixed / (float)weight_ones[type]
                                          : sample.weight.real;
    return is_upper ? upper : 1.0f - upper;
}

static double element(midge_bilinear_type type, const void *at) {
    return type == MIDGE_BILINEAR_F32   ? (double)*(const float *)at
           : type == MIDGE_BILINEAR_I16 ? *(const int16_t *)at
           : type == MIDGE_BILINEAR_I8  ? *(const int8_t *)at
                                        : *(const uint8_t *)at;
}

// uint8 is defined by its roundings in float.
static double blended(midge_bilinear_type type, const uint8_t *const rows[2], midge_sample y,
                      midge_sample x, size_t offset) {
    double sum = 0.0;
    float rounded = 0.0f;
    for (size_t corner = 0; corner < 4; corner++) {
        const bool is_below = corner % 2, is_right = corner / 2;
        const double value =
            element(type, rows[is_below] + (is_right ? x.upper : x.lower) + offset);
        const float down = share(type, y, is_below), across = share(type, x, is_right);
        sum += value * (double)down * (double)across;
        rounded += (float)value * down * across;
    }
    return type == MIDGE_BILINEAR_U8    ? (double)truncf(rounded + 0.5f)
           : type == MIDGE_BILINEAR_F32 ? sum
                                        : midge_round(sum);
}

static void check_bilinear(const midge_bilinear_kernels *kernels, midge_bilinear_type type) {
    static const char *const names[MIDGE_BILINEAR_TYPES] = {"bilinear_f32", "bilinear_u8",
                                                            "bilinear_i8", "bilinear_i16"};
    begin(names[type]);
    const size_t size = type == MIDGE_BILINEAR_F32   ? sizeof(float)
                        : type == MIDGE_BILINEAR_I16 ? 2
                                                     : 1;
    const size_t width = draw_size(5), channels = draw_size(one_in(2) ? 5 : 100);
    const size_t pixels = draw_size(MIDGE_BILINEAR_ELEMENTS / 100), count = pixels * channels;
    midge_sample *x = guarded(pixels * sizeof *x);
    float *weights = guarded_floats(count + MIDGE_MAX_LANES);
    for (size_t i = 0; i < count; i++) {
        if (i % channels == 0)
            x[i / channels] = draw_sample(type, width, channels * size);
        weights[i] = x[i / channels].weight.real;
    }
    const midge_bilinear job = {x, pixels, channels, weights};
    const midge_sample y = draw_sample(type, 2, 1);
    const uint8_t *rows[2];
    static midge_blended_row halfway[2];
    memset(halfway, 0, sizeof halfway);
    for (size_t i = 0; i < 2; i++) {
        const size_t inputs = width * channels;
        rows[i] = size == sizeof(float) ? guarded_floats(inputs) : guarded(inputs * size);
        kernels->across(&job, rows[i], inputs * size, &halfway[i]);
    }
    uint8_t *output = guarded(count * size);
    RUN(count, kernels->down(&job, &halfway[0], &halfway[1], y, output));
    for (size_t i = 0; i < count; i++)
        expect_near((float)element(type, output + i * size),
                    blended(type, rows, y, x[i / channels], i % channels * size),
                    4 * (double)FLT_EPSILON, i);
}

void check_copies(const midge_copy_kernels *kernels) {
    static const uint32_t longest_rows[] = {4, 17, 200, 3000};
    for (size_t i = 0; i < MIDGE_COUNT(longest_rows); i++) {
        check_rows(kernels, "copy", COPY, longest_rows[i]);
        check_rows(kernels, "gather", GATHER, longest_rows[i]);
        check_rows(kernels, "scatter", SCATTER, longest_rows[i]);
    }
    for (size_t size = 1; size <= sizeof(int64_t); size *= 2)
        check_fill(kernels, size);
    for (size_t size = 1; size <= MIDGE_WORD_BYTES; size *= 2) {
        check_transpose(kernels, size, 300, 140);
        check_transpose(kernels, size, 6, 140);
        check_transpose(kernels, size, 1100, 6);
    }
    check_add_offsets(kernels, sizeof(int32_t));
    check_add_offsets(kernels, sizeof(int64_t));
    for (midge_bilinear_type type = 0; type < MIDGE_BILINEAR_TYPES; type++)
        check_bilinear(&kernels->bilinear[type], type);
}
