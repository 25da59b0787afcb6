#include "steps/nn/argmax_pool.h"

#include <math.h>

#include "base/error.h"

// MediaPipe adds 0.1, so that an index survives rounding on a GPU.
static float index_of(const midge_window *window, int32_t y, int32_t x) {
    return (float)(y * window->x.taps + x) + 0.1f;
}

// This has no branches, so that the compiler can vectorise it.
static void keep_greater(const float *restrict values, float index, float *restrict greatest,
                         float *restrict indices, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const float value = values[i], best = greatest[i], best_index = indices[i];
        const bool wins = !(value <= best) & !isnan(best); // The first NaN wins, and then stays.
        greatest[i] = wins ? value : best;
        indices[i] = wins ? index : best_index;
    }
}

static midge_status run_argmax_pool(const midge_call *call) {
    const midge_pool_params params = *(const midge_pool_params *)call->params;
    const midge_window *window = &params.window;
    const size_t channels = (size_t)params.channels;
    const float *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);
    float *indices = midge_call_operand(call, 2);
    for (uint32_t pixel = 0; pixel < midge_window_pixels(window) && midge_should_continue(call);
         pixel++) {
        const midge_patch patch = midge_window_patch(window, pixel);
        for (size_t i = 0; i < channels; i++) {
            output[i] = -INFINITY;
            indices[i] = index_of(window, patch.y.first, patch.x.first);
        }
        for (int32_t y = patch.y.first; y < patch.y.end; y++) {
            for (int32_t x = patch.x.first; x < patch.x.end; x++)
                keep_greater(input + midge_patch_pixel(window, &patch, y, x) * channels,
                             index_of(window, y, x), output, indices, channels);
        }
        for (size_t i = 0; i < channels; i++)
            output[i] = midge_range_clamp(output[i], params.output.f32);
        output += channels;
        indices += channels;
    }
    return MIDGE_OK;
}

// Keeps the values whose index is `tap`, and zeroes the rest. It has no branches, so it vectorises.
static void keep_named(const float *restrict values, const float *restrict indices, float tap,
                       float *restrict output, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const float value = values[i];
        const bool is_named = (indices[i] >= tap) & (indices[i] < tap + 1);
        output[i] = is_named ? value : 0.0f;
    }
}

static bool are_below(const float *indices, size_t count, float limit) {
    int32_t valid = 1;
    for (size_t i = 0; i < count; i++)
        valid &= (indices[i] >= 0.0f) & (indices[i] < limit);
    return valid;
}

static midge_status run_unpool(const midge_call *call) {
    const midge_pool_params *params = call->params;
    const midge_window *window = &params->window;
    const size_t channels = (size_t)params->channels;
    const int32_t taps = window->y.taps * window->x.taps;
    const float *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);
    const float *indices = midge_call_operand(call, 2);
    for (uint32_t pixel = 0; pixel < midge_window_pixels(window); pixel++) {
        if (!are_below(indices, channels, (float)taps))
            return midge_fail(call->context->error, MIDGE_ERROR_MODEL,
                              "an index of pixel %u is out of range for a window of %d",
                              (unsigned)pixel, (int)taps);
        const midge_patch patch = midge_window_patch(window, pixel);
        for (int32_t y = 0; y < window->y.taps; y++) {
            for (int32_t x = 0; x < window->x.taps; x++)
                keep_named(input, indices, (float)(y * window->x.taps + x),
                           output + midge_patch_pixel(window, &patch, y, x) * channels, channels);
        }
        input += channels;
        indices += channels;
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_argmax_pool = {
    .run = run_argmax_pool, .name = "argmax_pool", .operand_count = 3};
const midge_step_kind midge_step_unpool = {.run = run_unpool, .name = "unpool", .operand_count = 3};
