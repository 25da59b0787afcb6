// The kernels for norms and rotary embedding.

#include <float.h>
#include <math.h>

#include "harness.h"

static void expect_normalized(const midge_norm_rows *job, const float *x, size_t start) {
    double mean = 0.0, variance = 0.0;
    for (size_t i = 0; job->is_centered && i < job->depth; i++)
        mean += (double)x[i] / (double)job->depth;
    for (size_t i = 0; i < job->depth; i++)
        variance += ((double)x[i] - mean) * ((double)x[i] - mean) / (double)job->depth;
    const double scale = 1.0 / sqrt(variance + (double)job->epsilon);
    for (size_t i = 0; i < job->depth; i++) {
        const double plain = ((double)x[i] - mean) * scale;
        // The mean is rounded to a float. Its square must not count, as in mean(x^2) - mean(x)^2.
        const double tolerance = 8 * (double)FLT_EPSILON * (1 + fabs(plain) + fabs(mean) * scale);
        const double gain = job->gain ? (double)job->gain[i] : 1.0;
        const double bias = job->bias ? (double)job->bias[i] : 0.0;
        expect_near(job->output[start + i], plain * gain + bias, tolerance, start + i);
        if (job->plain)
            expect_near(job->plain[start + i], plain, tolerance, start + i);
    }
}

void check_normalize(const midge_array_kernels *kernels) {
    begin("normalize");
    const size_t rows = draw_size(9), depth = draw_size(320), count = rows * depth;
    const float offset = one_in(3) ? (float)draw(-1000, 1000) : 0.0f;
    float *input = guarded_floats(count);
    for (size_t i = 0; i < count; i++)
        input[i] += offset;
    if (one_in(5))
        input[draw(0, (int32_t)count - 1)] = one_in(2) ? NAN : INFINITY;
    midge_norm_rows job = {.rows = rows, .depth = depth, .is_centered = !one_in(2)};
    job.epsilon = ldexpf(1.0f, draw(-12, 0));
    job.gain = one_in(3) ? NULL : guarded_floats(depth);
    job.bias = one_in(3) ? NULL : guarded_floats(depth);
    job.plain = one_in(2) ? guarded_floats(count) : NULL;
    job.output = guarded_copy(input, count * sizeof(float));
    job.input = one_in(3) ? job.output : input;
    RUN(count, kernels->normalize(&job));
    for (size_t start = 0; start < count; start += depth)
        expect_normalized(&job, input + start, start);
}

void check_rotate(const midge_array_kernels *kernels) {
    begin("rotate");
    const size_t rows = draw_size(8), half = draw_size(64), count = 2 * rows * half;
    midge_rotary_rows job = {.rows = rows, .half = half, .table_second_half = one_in(2) ? 0 : half};
    const size_t table_row = half + job.table_second_half;
    job.table_stride = one_in(3) ? 0 : table_row;
    job.cosines = guarded_floats(span(rows, job.table_stride, table_row));
    job.sines = guarded_floats(span(rows, job.table_stride, table_row));
    const float *input = guarded_floats(count);
    job.output = guarded_copy(input, count * sizeof(float));
    job.input = one_in(3) ? job.output : input;
    RUN(count, kernels->rotate(&job));
    for (size_t i = 0; i < count; i++) {
        const size_t column = i % (2 * half);
        const size_t in_table = i / (2 * half) * job.table_stride + column % table_row;
        const double partner = (double)(column < half ? -input[i + half] : input[i - half]);
        expect_near(job.output[i],
                    (double)input[i] * (double)job.cosines[in_table] +
                        partner * (double)job.sines[in_table],
                    2 * (double)FLT_EPSILON, i);
    }
}
