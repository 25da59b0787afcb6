// The kernels that multiply a matrix by one vector, or by a few.

#include <float.h>
#include <math.h>

#include "harness.h"

static void check_multiply_unpacked(const midge_array_kernels *kernels) {
    begin("multiply_unpacked");
    const size_t rows = draw_size(4), depth = draw_size(100), columns = draw_size(100);
    const size_t gap = (size_t)draw(0, 3);
    const bool by_column = draw(0, 1);
    midge_float_matrix right = {NULL, depth, columns, by_column ? 1 : columns + gap,
                                by_column ? depth + gap : 1};
    right.start =
        guarded_floats((depth - 1) * right.row_stride + (columns - 1) * right.column_stride + 1);
    const midge_unpacked_product job = {guarded_floats(rows * (depth + gap) - gap),
                                        depth + gap,
                                        rows,
                                        right,
                                        guarded((rows * (columns + gap) - gap) * sizeof(float)),
                                        columns + gap};
    RUN(rows * depth * columns, kernels->multiply_unpacked(&job));
    for (size_t at = 0; at < rows * columns; at++) {
        const size_t row = at / columns, column = at % columns;
        double sum = 0;
        for (size_t i = 0; i < depth; i++)
            sum += (double)job.left[row * job.left_stride + i] *
                   (double)right.start[i * right.row_stride + column * right.column_stride];
        expect_near(job.output[row * job.output_stride + column], sum,
                    (double)(1 + depth) * (double)FLT_EPSILON, at);
    }
}

void check_unpacked_products(const midge_array_kernels *kernels) {
    check_multiply_unpacked(kernels);

    begin("add_product_f32");
    const size_t rows = draw_size(64), columns = draw_size(256);
    const float *weights = guarded_floats(rows * columns), *vector = guarded_floats(columns);
    const float *before = guarded_floats(rows);
    float *sums = guarded(rows * sizeof *sums);
    midge_matrix matrix = {weights, (int32_t)rows, (int32_t)columns};
    RUN(rows * columns,
        kernels->add_product_f32(matrix, vector, memcpy(sums, before, rows * sizeof *sums)));
    for (size_t row = 0; row < rows; row++) {
        double sum = (double)before[row];
        for (size_t i = 0; i < columns; i++)
            sum += (double)weights[row * columns + i] * (double)vector[i];
        expect_near(sums[row], sum, (double)(1 + columns) * (double)FLT_EPSILON, row);
    }

    begin("add_product_hybrid");
    const int8_t *bytes = matrix.weights = guarded(rows * columns), *input = guarded(columns);
    const midge_row_format format = {draw_float(), draw(INT8_MIN, INT8_MAX)};
    const float scale = draw_float();
    sums = guarded(rows * sizeof *sums);
    RUN(rows * columns, kernels->add_product_hybrid(matrix, scale, input, format,
                                                    memset(sums, 0, rows * sizeof *sums)));
    for (size_t row = 0; row < rows; row++) {
        int32_t sum = 0;
        for (size_t i = 0; i < columns; i++)
            sum += bytes[row * columns + i] * (input[i] - format.zero_point);
        const double wanted = sum * (double)scale * (double)format.scale;
        expect_near(sums[row], wanted, 2 * fabs(wanted) * (double)FLT_EPSILON, row);
    }
}

// The sum over one word of weights, each of which counts as the top bits of its element.
static int64_t multiply_word(const midge_q8_kernels *kernels, uint32_t word, const uint8_t *input) {
    const uint32_t depth = kernels->products.depth, bits = 32 / depth;
    int64_t sum = 0;
    for (uint32_t i = 0; i < MIDGE_WORD_NIBBLES; i++) {
        const uint32_t nibble = word >> ((i % depth + 1) * bits - 4 * (i / depth + 1)) & 15;
        const uint8_t byte = input[i * MIDGE_WORD_BYTES / depth];
        sum += (((int64_t)nibble ^ 8) - 8) * (kernels->has_signed_inputs ? (int8_t)byte : byte);
    }
    return sum * (1 << (bits - 4));
}

void check_nibbles(const midge_q8_kernels *kernels) {
    begin("multiply_nibbles");
    const size_t width = (size_t)MIDGE_NIBBLE_VECTORS * kernels->products.lanes;
    const size_t word_bytes =
        (size_t)MIDGE_WORD_NIBBLES * MIDGE_WORD_BYTES / kernels->products.depth;
    midge_nibble_product job = {
        .format = {draw_float(), draw(0, UINT8_MAX)},
        .runs = draw_size(8),
        .run_words = draw_size(MIDGE_MAX_NIBBLE_RUN / MIDGE_WORD_NIBBLES),
        .columns = draw_size((uint32_t)width),
        .range = draw_range(),
    };
    const size_t inputs = job.runs * job.run_words * MIDGE_WORD_NIBBLES,
                 run_size = (1 + job.run_words) * width;
    uint8_t *input = guarded(job.runs * job.run_words * word_bytes);
    kernels->stage(guarded(inputs), inputs, 0, input);
    float *panel = guarded_floats(2 * width + job.runs * run_size);
    for (size_t run = 0; run < job.runs; run++) {
        uint8_t *nibbles = (uint8_t *)(panel + 3 * width + run * run_size);
        for (size_t i = 0; i < job.run_words * width * MIDGE_WORD_BYTES; i++)
            nibbles[i] = (uint8_t)draw(0, UINT8_MAX);
    }
    job.input = input;
    job.panel = (const uint8_t *)panel;
    job.output = guarded(job.columns * sizeof *job.output);
    RUN(inputs * width, kernels->multiply_nibbles(&job));

    for (size_t column = 0; column < job.columns; column++) {
        double total = (double)panel[width + column] * -job.format.zero_point,
               size = 1 + fabs(total);
        for (size_t run = 0; run < job.runs; run++) {
            const float *scale = panel + 2 * width + run * run_size + column;
            int64_t sum = 0;
            for (size_t i = 0; i < job.run_words; i++) {
                uint32_t word;
                memcpy(&word, scale + (1 + i) * width, sizeof word);
                sum += multiply_word(kernels, word, input + (run * job.run_words + i) * word_bytes);
            }
            total += (double)sum * (double)*scale;
            size += fabs((double)sum * (double)*scale);
        }
        const double wanted = (double)panel[column] + total * (double)job.format.scale;
        expect_near(job.output[column],
                    fmin(fmax(wanted, (double)job.range.min), (double)job.range.max),
                    (double)(2 + job.runs) * size * (double)FLT_EPSILON, column);
    }
}
