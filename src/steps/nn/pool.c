#include "steps/nn/pool.h"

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
            max = MIDGE_MAXIMUM(value, max);
        }
    }
    return params->pooling == MIDGE_POOL_MAX ? max : sum / (float)patch_area(patch);
}

static float pool_l2(const midge_pool_params *params, const midge_patch *patch,
                     const float *input) {
    float sum = 0.0f;
    for (int32_t y = patch->y.first; y < patch->y.end; y++) {
        for (int32_t x = patch->x.first; x < patch->x.end; x++) {
            const size_t pixel = midge_patch_pixel(&params->window, patch, y, x);
            const float value = input[pixel * (size_t)params->channels];
            sum += value * value;
        }
    }
    return sqrtf(sum / (float)patch_area(patch));
}

static MIDGE_ALWAYS_INLINE int32_t pool_integers(const midge_pool_params *params,
                                                 const midge_patch *patch, const void *input,
                                                 bool is_q16) {
    int64_t sum = 0;
    int32_t max = INT32_MIN;
    for (int32_t y = patch->y.first; y < patch->y.end; y++) {
        for (int32_t x = patch->x.first; x < patch->x.end; x++) {
            const size_t at =
                midge_patch_pixel(&params->window, patch, y, x) * (size_t)params->channels;
            const int32_t value =
                is_q16 ? ((const int16_t *)input)[at]
                       : midge_q8_load(((const uint8_t *)input)[at], params->output.q8);
            sum += value;
            max = MIDGE_MAX(value, max);
        }
    }
    if (params->pooling == MIDGE_POOL_MAX)
        return max;
    const int32_t area = patch_area(patch);
    return (int32_t)((sum + (sum < 0 ? -area : area) / 2) / area);
}

typedef float float_pool(const midge_pool_params *params, const midge_patch *patch,
                         const float *input);

static MIDGE_ALWAYS_INLINE midge_status pool_floats(const midge_call *call, float_pool *pool) {
    const midge_pool_params *params = call->params;
    const float *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);
    for (uint32_t pixel = 0;
         pixel < midge_window_pixels(&params->window) && midge_should_continue(call); pixel++) {
        const midge_patch patch = midge_window_patch(&params->window, pixel);
        for (int32_t channel = 0; channel < params->channels; channel++)
            *output++ =
                midge_range_clamp(pool(params, &patch, input + channel), params->output.f32);
    }
    return MIDGE_OK;
}

static midge_status run_pool_f32(const midge_call *call) {
    return pool_floats(call, pool_f32);
}

static midge_status run_l2_pool(const midge_call *call) {
    return pool_floats(call, pool_l2);
}

static midge_status run_pool_q8(const midge_call *call) {
    const midge_pool_params *params = call->params;
    const uint8_t *input = midge_call_operand(call, 0);
    uint8_t *output = midge_call_operand(call, 1);
    for (uint32_t pixel = 0;
         pixel < midge_window_pixels(&params->window) && midge_should_continue(call); pixel++) {
        const midge_patch patch = midge_window_patch(&params->window, pixel);
        for (int32_t channel = 0; channel < params->channels; channel++)
            *output++ = midge_q8_store(pool_integers(params, &patch, input + channel, false),
                                       params->output.q8);
    }
    return MIDGE_OK;
}

static midge_status run_pool_q16(const midge_call *call) {
    const midge_pool_q16_params *params = call->params;
    const int16_t *input = midge_call_operand(call, 0);
    int16_t *output = midge_call_operand(call, 1);
    for (uint32_t pixel = 0;
         pixel < midge_window_pixels(&params->pool.window) && midge_should_continue(call);
         pixel++) {
        const midge_patch patch = midge_window_patch(&params->pool.window, pixel);
        for (int32_t channel = 0; channel < params->pool.channels; channel++)
            *output++ = midge_q16_store(pool_integers(&params->pool, &patch, input + channel, true),
                                        params->output);
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_pool_f32 = {
    .run = run_pool_f32, .name = "pool_f32", .operand_count = 2};
const midge_step_kind midge_step_pool_q8 = {
    .run = run_pool_q8, .name = "pool_q8", .operand_count = 2};
const midge_step_kind midge_step_pool_q16 = {
    .run = run_pool_q16, .name = "pool_q16", .operand_count = 2};
const midge_step_kind midge_step_l2_pool = {
    .run = run_l2_pool, .name = "l2_pool", .operand_count = 2};
