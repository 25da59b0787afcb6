// Winograd's transforms, against the matrices that their points define.

#include <float.h>
#include <math.h>

#include "harness.h"

enum { BLOCK = MIDGE_WINOGRAD_BLOCK, PATCH = MIDGE_WINOGRAD_PATCH, PLANES = MIDGE_WINOGRAD_PLANES };

// The last point is infinity.
static const float points[PATCH - 1] = {0.0f, 1.0f, -1.0f};

typedef struct {
    double at[PATCH][PATCH];
} matrix;

// A point's row is the polynomial whose roots are the other finite points. That of 0 is negated,
// so that it is 1 there.
static matrix spreading(void) {
    matrix result = {{{0}}};
    for (size_t row = 0; row < PATCH; row++) {
        double *terms = result.at[row];
        terms[0] = row ? 1.0 : -1.0;
        for (size_t root = 0; root < MIDGE_COUNT(points); root++) {
            for (size_t i = PATCH; root != row && i--;)
                terms[i] = (i ? terms[i - 1] : 0.0) - (double)points[root] * terms[i];
        }
    }
    return result;
}

// A point's column is its powers.
static matrix gathering(void) {
    matrix result = {.at[BLOCK - 1][PATCH - 1] = 1.0};
    for (size_t row = 0; row < BLOCK; row++) {
        for (size_t i = 0; i < MIDGE_COUNT(points); i++)
            result.at[row][i] = pow((double)points[i], (double)row);
    }
    return result;
}

// Checks element (y, x) of by * square * transpose(by), plus a bias.
static void expect_transformed(float got, const matrix *by, size_t y, size_t x, const float *square,
                               size_t row_stride, size_t stride, float bias, midge_range range) {
    double sum = (double)bias, magnitude = fabs(sum);
    for (size_t i = 0; i < PLANES; i++) {
        const double factor = by->at[y][i / PATCH] * by->at[x][i % PATCH];
        sum += factor * (double)square[i / PATCH * row_stride + i % PATCH * stride];
        magnitude += fabs(factor);
    }
    expect_near(got, fmin(fmax(sum, (double)range.min), (double)range.max),
                2.0 * (double)FLT_EPSILON * magnitude, y * PATCH + x);
}

static size_t block_count(const midge_winograd *job) {
    return midge_divide_up(job->width, BLOCK);
}

static size_t patches_width(const midge_winograd *job) {
    return span(block_count(job), BLOCK, PATCH);
}

static size_t plane_size(const midge_winograd *job) {
    return span(block_count(job), job->block_stride, job->channels);
}

static midge_winograd draw_job(void) {
    midge_winograd job = {.channels = draw_size(48), .range = {-INFINITY, INFINITY}};
    job.width = draw_size(6);
    job.pixel_stride = job.channels + draw_gap();
    job.row_stride = patches_width(&job) * job.pixel_stride + draw_gap();
    job.block_stride = job.channels + draw_gap();
    job.plane_stride = plane_size(&job) + draw_gap();
    return job;
}

static void check_patches(const midge_f32_kernels *kernels) {
    begin("patches_to_planes");
    const matrix by = spreading();
    midge_winograd job = draw_job();
    const size_t count = span(PLANES, job.plane_stride, plane_size(&job)),
                 values = block_count(&job) * PLANES * job.channels;
    job.from = guarded_floats(
        span(PATCH, job.row_stride, span(patches_width(&job), job.pixel_stride, job.channels)));
    job.to = guarded_floats(count);
    float *rest = guarded_copy(job.to, count * sizeof(float));
    RUN(values, kernels->patches_to_planes(&job));
    for (size_t i = 0; i < values; i++) {
        const size_t channel = i % job.channels, plane = i / job.channels % PLANES,
                     patch = i / job.channels / PLANES;
        const size_t at = plane * job.plane_stride + patch * job.block_stride + channel;
        expect_transformed(job.to[at], &by, plane / PATCH, plane % PATCH,
                           job.from + patch * BLOCK * job.pixel_stride + channel, job.row_stride,
                           job.pixel_stride, 0.0f, job.range);
        rest[at] = job.to[at];
    }
    expect_bytes(job.to, rest, count * sizeof(float));
}

static void check_blocks(const midge_f32_kernels *kernels) {
    begin("planes_to_blocks");
    const matrix by = gathering();
    midge_winograd job = draw_job();
    job.height = one_in(2) ? (size_t)draw(1, BLOCK) : BLOCK;
    job.range = draw_range();
    job.bias = guarded_floats(job.channels);
    const size_t count =
        span(job.height, job.row_stride, span(job.width, job.pixel_stride, job.channels));
    job.from = guarded_floats(span(PLANES, job.plane_stride, plane_size(&job)));
    job.to = guarded_floats(count);
    float *rest = guarded_copy(job.to, count * sizeof(float));
    RUN(block_count(&job) * PLANES * job.channels, kernels->planes_to_blocks(&job));
    for (size_t i = 0; i < job.height * job.width * job.channels; i++) {
        const size_t channel = i % job.channels, x = i / job.channels % job.width,
                     y = i / job.channels / job.width;
        const size_t at = y * job.row_stride + x * job.pixel_stride + channel;
        expect_transformed(
            job.to[at], &by, y, x % BLOCK, job.from + x / BLOCK * job.block_stride + channel,
            PATCH * job.plane_stride, job.plane_stride, job.bias[channel], job.range);
        rest[at] = job.to[at];
    }
    expect_bytes(job.to, rest, count * sizeof(float));
}

void check_winograd(const midge_f32_kernels *kernels) {
    check_patches(kernels);
    check_blocks(kernels);
}
