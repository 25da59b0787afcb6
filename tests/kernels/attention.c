// Checks the kernels of kernels/attention.h.

#include <float.h>
#include <math.h>

#include "harness.h"

enum { STRIDE = MIDGE_TILE_STRIDE };

static float *guarded_tile(size_t rows) {
    return guarded_floats(span(rows, STRIDE, MIDGE_TILE_COLUMNS));
}

static void check_gather_and_scatter(const midge_attention_kernels *kernels) {
    begin("gather_columns");
    const size_t columns = draw_size(MIDGE_TILE_COLUMNS), length = draw_size(64);
    const size_t stride = length + draw_gap(), size = span(columns, stride, length);
    const float factor = draw_float(), *input = guarded_floats(size);
    float *tile = guarded_tile(length), *output = guarded_copy(input, size * sizeof *input);
    const float *sources[MIDGE_TILE_COLUMNS];
    float *targets[MIDGE_TILE_COLUMNS];
    for (size_t i = 0; i < columns; i++) {
        sources[i] = input + i * stride;
        targets[i] = output + (columns - 1 - i) * stride;
    }
    RUN(columns * length, kernels->gather_columns(sources, columns, length, factor, tile));
    for (size_t i = 0; i < columns * length; i++)
        expect_near(tile[i % length * STRIDE + i / length],
                    (double)(float)(sources[i / length][i % length] * factor), 0, i);

    const float *divisors = one_in(2) ? NULL : guarded_floats(MIDGE_TILE_COLUMNS);
    kernels->scatter_columns(tile, columns, length, divisors, targets);
    for (size_t i = 0; i < columns * length; i++) {
        const double wanted = (double)tile[i % length * STRIDE + i / length] /
                              (divisors ? (double)divisors[i / length] : 1);
        expect_near(targets[i / length][i % length], wanted,
                    divisors ? 2 * fabs(wanted) * (double)FLT_EPSILON : 0, i);
    }
    expect_gaps(output, input, columns, stride * sizeof *input, length * sizeof *input);
}

static void check_tile_product(const midge_attention_kernels *kernels) {
    begin("multiply");
    const size_t rows = draw_size(24), terms = draw_size(32);
    const bool is_transposed = one_in(2);
    const size_t row_stride = is_transposed ? 1 : terms + draw_gap();
    const size_t column_stride = is_transposed ? rows + draw_gap() : 1;
    const float *left = guarded_floats(span(rows, row_stride, span(terms, column_stride, 1)));
    const float *before = guarded_tile(rows);
    const midge_tile_product job = {
        {left, rows, terms, row_stride, column_stride},
        guarded_tile(terms),
        draw_size(MIDGE_TILE_COLUMNS),
        current.is_timing || one_in(2) ? NULL : guarded_floats(MIDGE_TILE_COLUMNS),
        guarded_copy(before, span(rows, STRIDE, MIDGE_TILE_COLUMNS) * sizeof *before)};
    RUN(rows * terms * job.columns, kernels->multiply(&job));
    for (size_t i = 0; i < rows * job.columns; i++) {
        const size_t row = i / job.columns, column = i % job.columns, at = row * STRIDE + column;
        double sum = job.factors ? (double)before[at] * (double)job.factors[column] : 0;
        for (size_t term = 0; term < terms; term++)
            sum += (double)left[row * row_stride + term * column_stride] *
                   (double)job.right[term * STRIDE + column];
        expect_near(job.output[at], sum, (double)(2 + terms) * (double)FLT_EPSILON, i);
    }
}

static void check_running_softmax(const midge_attention_kernels *kernels) {
    begin("exponentiate");
    const size_t columns = draw_size(MIDGE_TILE_COLUMNS), keys = draw_size(24);
    const float beta = 4 + draw_float();
    const size_t bytes = span(keys, STRIDE, MIDGE_TILE_COLUMNS) * sizeof(float);
    float *scores = guarded_tile(keys), *tile = guarded(bytes);
    midge_running_softmax before = {.factors = {0}}, after;
    for (size_t column = 0; column < MIDGE_TILE_COLUMNS; column++) {
        before.greatest[column] = one_in(4) ? -FLT_MAX : draw_float();
        before.totals[column] = 2 + draw_float();
        if (one_in(4))
            scores[(size_t)draw(0, (int32_t)keys - 1) * STRIDE + column] = -INFINITY;
    }
    RUN(keys * columns, kernels->exponentiate(memcpy(tile, scores, bytes), columns, keys, beta,
                                              memcpy(&after, &before, sizeof after)));
    const double tolerance = 4 * (double)FLT_EPSILON;
    for (size_t column = 0; column < columns; column++) {
        double greatest = (double)before.greatest[column];
        for (size_t key = 0; key < keys; key++)
            greatest = MIDGE_MAX(greatest, (double)scores[key * STRIDE + column]);
        const double factor = exp((double)beta * ((double)before.greatest[column] - greatest));
        double total = factor * (double)before.totals[column];
        for (size_t at = column; at < keys * STRIDE; at += STRIDE) {
            const double weight = exp((double)beta * ((double)scores[at] - greatest));
            expect_near(tile[at], weight, weight > 0 ? tolerance : 0, at);
            total += weight;
        }
        expect_near(after.greatest[column], greatest, 0, column);
        expect_near(after.factors[column], factor, tolerance, column);
        expect_near(after.totals[column], total, total * tolerance, column);
    }
}

void check_attention(const midge_attention_kernels *kernels) {
    check_gather_and_scatter(kernels);
    check_tile_product(kernels);
    check_running_softmax(kernels);
}
