// The pooling kernels.

#include <math.h>

#include "harness.h"
#include "kernels/reductions.h"

static const void *tap_of(const midge_pool *job, size_t offset, size_t tap) {
    return job->input + offset / job->pixel_bytes * job->pixel_stride +
           tap / job->columns * job->row_stride + tap % job->columns * job->column_stride +
           offset % job->pixel_bytes;
}

static float pooled_float(midge_pool_function function, const midge_pool *job, size_t offset) {
    const size_t taps = job->rows * job->columns;
    float sum = 0.0f, greatest = -INFINITY;
    for (size_t tap = 0; tap < taps; tap++) {
        const float value = *(const float *)tap_of(job, offset, tap);
        sum += function == MIDGE_POOL_L2_F32 ? value * value : value;
        greatest = MIDGE_MAXIMUM(value, greatest);
    }
    const float mean = sum / (float)taps;
    return midge_range_clamp(function == MIDGE_POOL_MAX_F32  ? greatest
                             : function == MIDGE_POOL_L2_F32 ? sqrtf(mean)
                                                             : mean,
                             job->range);
}

static int16_t pooled_integer(midge_pool_function function, const midge_pool *job, size_t offset) {
    const bool is_q16 = midge_pool_element_bytes(function) == sizeof(int16_t);
    const int32_t taps = (int32_t)(job->rows * job->columns);
    int32_t sum = 0, greatest = INT32_MIN;
    for (int32_t tap = 0; tap < taps; tap++) {
        const void *at = tap_of(job, offset, (size_t)tap);
        const int32_t value =
            is_q16 ? *(const int16_t *)at : midge_q8_load(*(const uint8_t *)at, job->q8);
        sum += value;
        greatest = MIDGE_MAX(value, greatest);
    }
    const int32_t result = function == MIDGE_POOL_MAX_Q8 || function == MIDGE_POOL_MAX_Q16
                               ? greatest
                               : (sum + (sum < 0 ? -taps : taps) / 2) / taps;
    return (int16_t)(is_q16 ? midge_q16_store(result, job->q16) : midge_q8_store(result, job->q8));
}

static void check_pool(midge_pool_function function, void (*kernel)(const midge_pool *)) {
    static const char *const names[MIDGE_POOL_FUNCTIONS] = {
        "pool_average_f32", "pool_l2_f32",     "pool_max_f32", "pool_average_q16",
        "pool_max_q16",     "pool_average_q8", "pool_max_q8"};
    begin(names[function]);
    const size_t size = midge_pool_element_bytes(function);
    const uint32_t most_taps = one_in(10) ? 16 : 4;
    midge_pool job = {.range = draw_range(), .q8 = draw_format(), .q16 = {0, INT16_MIN, INT16_MAX}};
    if (one_in(2))
        job.q16 = (midge_q16){0, (int16_t)draw(-9000, 0), (int16_t)draw(0, 30000)};
    job.pixels = draw_size(3);
    job.rows = draw_size(most_taps);
    job.columns = draw_size(most_taps);
    job.pixel_bytes = draw_size(340 / (uint32_t)size) * size;
    job.column_stride = job.pixel_bytes + draw_gap() * size;
    job.pixel_stride = draw_size(2) * job.column_stride;
    const size_t row_bytes =
        span(job.pixels, job.pixel_stride, span(job.columns, job.column_stride, job.pixel_bytes));
    job.row_stride = row_bytes + draw_gap() * size;

    const size_t bytes = span(job.rows, job.row_stride, row_bytes);
    void *input = guarded(bytes);
    for (size_t i = 0; size == sizeof(float) && i < bytes / size; i++)
        ((float *)input)[i] = one_in(20) ? draw_any_float() : draw_float();
    job.input = input;
    job.end = job.input + bytes;
    const size_t count = job.pixels * job.pixel_bytes / size;
    void *output = job.output = guarded(count * size);
    RUN(count * job.rows * job.columns, kernel(&job));
    uint8_t *wanted = guarded(count * size);
    for (size_t i = 0; i < count; i++) {
        if (size == sizeof(float))
            expect_near(((float *)output)[i], (double)pooled_float(function, &job, i * size),
                        function == MIDGE_POOL_L2_F32 && current.flushes_subnormals ? 1e-18 : 0.0,
                        i);
        else
            memcpy(wanted + i * size, &(int16_t){pooled_integer(function, &job, i * size)}, size);
    }
    expect_bytes(output, wanted, size == sizeof(float) ? 0 : count * size);
}

void check_pools(const midge_reduction_kernels *kernels) {
    for (midge_pool_function function = 0; function < MIDGE_POOL_FUNCTIONS; function++)
        check_pool(function, kernels->pools[function]);
}
