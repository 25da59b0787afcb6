// The kernels for softmax and the normalisations of float rows.

#include <float.h>
#include <math.h>

#include "harness.h"
#include "kernels/reductions.h"

static const double epsilon = (double)FLT_EPSILON;

// The kernel's input is a copy of `values`, which may also be its output.
static midge_float_rows draw_float_rows(const float **values, bool has_masks) {
    const bool is_long = one_in(4);
    const size_t rows = draw_size(is_long ? 5 : 35), depth = draw_size(is_long ? 1100 : 40);
    float *drawn = guarded_floats(rows * depth);
    for (size_t row = 0; row < rows; row++) {
        const bool is_masked = has_masks && one_in(10);
        for (size_t i = row * depth; i < (row + 1) * depth; i++)
            drawn[i] = is_masked || (has_masks && one_in(10)) ? -INFINITY : 8 * drawn[i];
        if (one_in(20))
            drawn[row * depth] = one_in(2) ? NAN : INFINITY;
    }
    *values = drawn;
    float *input = guarded_copy(drawn, rows * depth * sizeof *drawn);
    return (midge_float_rows){input, one_in(2) ? input : guarded_floats(rows * depth), rows, depth};
}

static void check_softmax(const midge_reduction_kernels *kernels, bool is_log) {
    begin(is_log ? "log_softmax" : "softmax");
    const float *row, beta = one_in(2) ? 1.0f : 0.5f;
    const midge_float_rows job = draw_float_rows(&row, true);
    RUN(job.rows * job.depth, (is_log ? kernels->log_softmax : kernels->softmax)(&job, beta));
    for (size_t first = 0; first < job.rows * job.depth; first += job.depth, row += job.depth) {
        double greatest = -(double)INFINITY, sum = 0.0;
        for (size_t i = 0; i < job.depth; i++)
            greatest = MIDGE_MAXIMUM((double)row[i], greatest);
        const bool is_masked = greatest == -(double)INFINITY;
        for (size_t i = 0; i < job.depth; i++)
            sum += is_masked ? 1.0 : exp(((double)row[i] - greatest) * (double)beta);
        for (size_t i = 0; i < job.depth; i++) {
            const double logarithm =
                (is_masked ? 0.0 : ((double)row[i] - greatest) * (double)beta) - log(sum);
            expect_near(job.output[first + i], is_log ? logarithm : exp(logarithm),
                        32 * epsilon * (is_log ? 1.0 : exp(logarithm)), first + i);
        }
    }
}

static double sum_of_squares(const float *values, size_t first, size_t end) {
    double sum = 0.0;
    for (size_t i = first; i < end; i++)
        sum += (double)values[i] * (double)values[i];
    return sum;
}

static void check_normalize_l2(const midge_reduction_kernels *kernels) {
    begin("normalize_l2");
    const float *values, least_norm = one_in(2) ? 1e-6f : 8.0f;
    const midge_float_rows job = draw_float_rows(&values, false);
    RUN(job.rows * job.depth, kernels->normalize_l2(&job, least_norm));
    for (size_t first = 0; first < job.rows * job.depth; first += job.depth) {
        const double norm = sqrt(sum_of_squares(values, first, first + job.depth));
        for (size_t i = first; i < first + job.depth; i++)
            expect_near(job.output[i], (double)values[i] / MIDGE_MAX((double)least_norm, norm),
                        4 * epsilon, i);
    }
}

static void check_normalize_locally(const midge_reduction_kernels *kernels) {
    begin("normalize_locally");
    const float *values;
    const midge_float_rows job = draw_float_rows(&values, false);
    const midge_local_response response = {(size_t)draw(0, 5), 1.0f + draw_float() / 2, 0.25f,
                                           one_in(2) ? 0.5f : 0.75f};
    RUN(job.rows * job.depth, kernels->normalize_locally(&job, &response));
    for (size_t i = 0; i < job.rows * job.depth; i++) {
        const size_t place = i % job.depth;
        const double sum = sum_of_squares(values, i - MIDGE_MIN(place, response.radius),
                                          i + MIDGE_MIN(job.depth - place, response.radius + 1));
        const double base = (double)response.bias + (double)response.alpha * sum;
        expect_near(job.output[i], (double)values[i] * pow(base, -(double)response.beta),
                    16 * epsilon, i);
    }
}

void check_scaled_rows(const midge_reduction_kernels *kernels) {
    check_softmax(kernels, false);
    check_softmax(kernels, true);
    check_normalize_l2(kernels);
    check_normalize_locally(kernels);
}
