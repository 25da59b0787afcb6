#include "steps/pool.h"

#include <math.h>

// Never 0: SAME padding is less than a window, so each window touches the input.
static int32_t patch_area(const midge_patch *patch) {
    return (patch->y.end - patch->y.first) * (patch->x.end - patch->x.first);
}

// `input` points at one channel of the first pixel.
static float pool_f32(const midge_pool_params *params, const midge_patch *patch,
                      const float *input) {
    float sum = 0.0f;
    float max = -INFINITY;
    for (int32_t y = patch->y.first; y < patch->y.end; y++) {
        for (int32_t x = patch->x.first; x < patch->x.end; x++) {
            const size_t pixel = midge_patch_pixel(&params->window, patch, y, x);
            const float value = input[pixel * (size_t)params->channels];
            sum += value;
            max = MIDGE_MAX(value, max);
        }
    }
    return params->pooling == MIDGE_POOL_MAX ? max : sum / (float)patch_area(patch);
}

static int32_t pool_q8(const midge_pool_params *params, const midge_patch *patch,
                       const uint8_t *input) {
    int64_t sum = 0;
    int32_t max = INT32_MIN;
    for (int32_t y = patch->y.first; y < patch->y.end; y++) {
        for (int32_t x = patch->x.first; x < patch->x.end; x++) {
            const size_t pixel = midge_patch_pixel(&params->window, patch, y, x);
            const int32_t value =
                midge_q8_load(input[pixel * (size_t)params->channels], params->output.q8);
            sum += value;
            max = MIDGE_MAX(value, max);
        }
    }
    if (params->pooling == MIDGE_POOL_MAX)
        return max;
    const int32_t area = patch_area(patch);
    return (int32_t)((sum + (sum < 0 ? -area : area) / 2) / area);
}

static midge_status run_pool_f32(const midge_call *call) {
    const midge_pool_params *params = call->params;
    const float *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);
    for (uint32_t pixel = 0; pixel < midge_window_pixels(&params->window); pixel++) {
        const midge_patch patch = midge_window_patch(&params->window, pixel);
        for (int32_t channel = 0; channel < params->channels; channel++)
            *output++ =
                midge_range_clamp(pool_f32(params, &patch, input + channel), params->output.f32);
    }
    return MIDGE_OK;
}

static midge_status run_pool_q8(const midge_call *call) {
    const midge_pool_params *params = call->params;
    const uint8_t *input = midge_call_operand(call, 0);
    uint8_t *output = midge_call_operand(call, 1);
    for (uint32_t pixel = 0; pixel < midge_window_pixels(&params->window); pixel++) {
        const midge_patch patch = midge_window_patch(&params->window, pixel);
        for (int32_t channel = 0; channel < params->channels; channel++)
            *output++ = midge_q8_store(pool_q8(params, &patch, input + channel), params->output.q8);
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_pool_f32 = {
    .run = run_pool_f32, .name = "pool_f32", .operand_count = 2};
const midge_step_kind midge_step_pool_q8 = {
    .run = run_pool_q8, .name = "pool_q8", .operand_count = 2};
