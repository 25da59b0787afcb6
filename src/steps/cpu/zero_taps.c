#include "steps/cpu/zero_taps.h"

#include <math.h>
#include <string.h>

// The scratch memory holds one row of results, and then one window.
size_t midge_zero_taps_scratch_bytes(const midge_tiled_params *params) {
    const midge_convolution *shape = &params->shape;
    const size_t window =
        (size_t)shape->window.y.taps * (size_t)shape->window.x.taps * (size_t)shape->input_channels;
    return params->zero_taps.channels ? ((size_t)shape->output_channels + window) * sizeof(float)
                                      : 0;
}

static bool has_nan(const float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            return true;
    }
    return false;
}

// Copies the window of one of gemm's rows, with zeros for the taps that `pixel` does not have.
// These convolutions have no groups or dilation, so each row of the window is one run.
static void copy_window(const midge_tiled_params *params, const midge_gemm *gemm, size_t row,
                        size_t pixel, float *to) {
    const size_t depth = (size_t)params->shape.input_channels, bytes = depth * sizeof(float);
    for (size_t y = 0; y < gemm->runs; y++) {
        const uint8_t *run = gemm->input + gemm->row_offsets[row] + gemm->run_offsets[y];
        const bool has_row = midge_tap_offset(&params->zero_taps.y, y, pixel) >= 0;
        for (size_t x = 0; x < (size_t)params->shape.window.x.taps; x++, to += depth) {
            if (has_row && midge_tap_offset(&params->zero_taps.x, x, pixel) >= 0)
                memcpy(to, run + x * bytes, bytes);
            else
                memset(to, 0, bytes);
        }
    }
}

void midge_recompute_nans(const midge_tiled_job *job, const midge_gemm *gemm, float *scratch) {
    float *results = (float *)(void *)gemm->output;
    if (!isnan(job->kernels->arrays->find_range(results, (size_t)gemm->rows * gemm->columns).min))
        return;

    float *window = scratch + gemm->columns;
    const uint32_t start = 0;
    midge_gemm single = *gemm;
    single.input = (const uint8_t *)window;
    single.row_offsets = single.run_offsets = &start;
    single.rows = single.runs = 1;
    single.run_words = gemm->runs * gemm->run_words;
    single.output = (uint8_t *)scratch;
    const size_t channels = (size_t)job->params->zero_taps.channels;
    for (size_t row = 0; row < gemm->rows && midge_should_continue(job->call); row++) {
        for (size_t pixel = 0; pixel < gemm->columns / channels; pixel++, results += channels) {
            if (!has_nan(results, channels))
                continue;
            copy_window(job->params, gemm, row, pixel, window);
            job->products->gemm(&single);
            memcpy(results, scratch + pixel * channels, channels * sizeof(float));
        }
    }
}
