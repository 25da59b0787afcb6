#include "steps/mcu/weighted.h"

#include <string.h>

#include "steps/mcu/patches.h"
#include "steps/mcu/sweep.h"

midge_mcu_weights midge_mcu_weights_of(const midge_call *call, midge_mcu_numbers numbers,
                                       uint32_t channels, uint32_t multiplier_count) {
    const int32_t *mantissas = midge_call_operand(call, MIDGE_MCU_MULTIPLIERS);
    return (midge_mcu_weights){
        .values = midge_call_operand(call, MIDGE_MCU_WEIGHTS),
        .bias = midge_call_operand(call, MIDGE_MCU_BIAS),
        .mantissas = mantissas,
        .exponents = mantissas ? (const int8_t *)(mantissas + multiplier_count) : NULL,
        .channels = channels,
        .input_zero_point = numbers.input_zero_point,
        .output_zero_point = numbers.output_zero_point,
        .shares_multiplier = multiplier_count == 1,
    };
}

static midge_mcu_weights layer_weights(const midge_call *call, uint32_t element_size) {
    const midge_mcu_layer *layer = call->params;
    const uint32_t channels = (uint32_t)layer->output_channels / element_size;
    midge_mcu_weights weights = midge_mcu_weights_of(call, layer->numbers, channels, channels);
    if (element_size > 1)
        weights.format = &((const midge_mcu_wide_layer *)call->params)->format;
    return weights;
}

// Convolutions ------------------------------------------------------------------------------------

typedef struct {
    midge_mcu_patches patches;
    midge_mcu_weights weights;
    const midge_mcu_tile_kernels *kernels;
    void *tile;
    int8_t *window;
    uint32_t window_bytes;
    bool is_pointwise; // Output pixel i reads only input pixel i.
} convolution;

static MIDGE_ALWAYS_INLINE const int8_t *inputs_of(convolution *work, uint32_t pixel) {
    const uint32_t bytes = work->window_bytes;
    if (work->is_pointwise)
        return work->patches.input + pixel * bytes;
    const midge_mcu_patch *patch = midge_mcu_patch_at(&work->patches, pixel);
    if (bytes == patch->channels)
        return patch->input + patch->taps[0].input;
    if (patch->tap_count * patch->columns * patch->channels < bytes)
        memset(work->window, work->patches.layer->numbers.input_zero_point, bytes);
    midge_mcu_gather(patch, work->window);
    return work->window;
}

static void convolve_pixels(void *argument, uint32_t first, uint32_t count, int8_t *output) {
    convolution *work = argument;
    midge_mcu_tile_loader *load = work->kernels->load;
    const int8_t *inputs = NULL;
    for (uint32_t i = 0; i < MIDGE_MCU_TILE_PIXELS; i++) {
        inputs = i < count ? inputs_of(work, first + i) : inputs;
        load(&work->weights, work->tile, i, inputs);
    }
    work->kernels->multiply(&work->weights, work->tile, count, output);
}

midge_status midge_mcu_run_convolution(const midge_call *call,
                                       const midge_mcu_tile_kernels *kernels) {
    const midge_mcu_layer *layer = call->params;
    const midge_window *window = &layer->window;
    const int32_t taps = window->y.taps * window->x.taps;
    const uint32_t bytes = (uint32_t)(taps * layer->input_channels);
    const uint32_t depth = bytes / kernels->element_size;
    int8_t *tile = (int8_t *)midge_call_operand(call, MIDGE_MCU_SCRATCH) +
                   midge_mcu_convolution_taps(window) * sizeof(midge_mcu_tap);
    convolution work = {
        .patches = midge_mcu_start_patches(call, window->x.dilation == 1),
        .weights = layer_weights(call, kernels->element_size),
        .kernels = kernels,
        .tile = tile,
        .window = tile + midge_mcu_tile_bytes(depth, kernels->element_size),
        .window_bytes = bytes,
        .is_pointwise = taps == 1 && window->y.stride == 1 && window->x.stride == 1 && !call->row,
    };
    work.weights.depth = depth;
    if (kernels->is_folded)
        work.weights.input_zero_point = 0;
    return midge_mcu_sweep(call, MIDGE_MCU_TILE_PIXELS, convolve_pixels, &work);
}

// Depthwise convolutions --------------------------------------------------------------------------

typedef struct {
    midge_mcu_patches patches;
    midge_mcu_weights weights;
    midge_mcu_window_product *kernel;
} depthwise;

static void convolve_channelwise(void *argument, uint32_t pixel, uint32_t count, int8_t *output) {
    (void)count;
    depthwise *work = argument;
    work->kernel(&work->weights, midge_mcu_patch_at(&work->patches, pixel), output);
}

midge_status midge_mcu_run_depthwise(const midge_call *call, midge_mcu_window_product *kernel,
                                     uint32_t element_size) {
    depthwise work = {midge_mcu_start_patches(call, false), layer_weights(call, element_size),
                      kernel};
    return midge_mcu_sweep(call, 1, convolve_channelwise, &work);
}

// Fully connected layers of one row ---------------------------------------------------------------

midge_status midge_mcu_run_vector(const midge_call *call, midge_mcu_vector_product *kernel,
                                  uint32_t element_size) {
    const midge_mcu_vector *params = call->params;
    midge_mcu_weights weights = midge_mcu_weights_of(
        call, params->numbers, (uint32_t)params->outputs, (uint32_t)params->multiplier_count);
    weights.depth = (uint32_t)params->inputs;
    if (element_size > 1)
        weights.format = &((const midge_mcu_wide_vector *)call->params)->format;
    int8_t *output = midge_call_operand(call, MIDGE_MCU_OUTPUT);
    kernel(&weights, midge_call_operand(call, MIDGE_MCU_INPUT), output);
    midge_mcu_clamp(output, weights.channels, params->numbers.min, params->numbers.max);
    return MIDGE_OK;
}
