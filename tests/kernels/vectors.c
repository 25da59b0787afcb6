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
