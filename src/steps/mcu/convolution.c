#include <string.h>

#include "steps/mcu/patches.h"
#include "steps/mcu/sweep.h"

typedef struct {
    midge_mcu_patches patches;
    midge_mcu_weights weights;
    void *tile;
    int8_t *window;
    bool is_pointwise; // Output pixel i reads only input pixel i.
} convolution;

static MIDGE_ALWAYS_INLINE const int8_t *inputs_of(convolution *work, uint32_t pixel) {
    const uint32_t depth = work->weights.depth;
    if (work->is_pointwise)
        return work->patches.input + pixel * depth;
    const midge_mcu_patch *patch = midge_mcu_patch_at(&work->patches, pixel);
    if (depth == patch->channels)
        return patch->input + patch->taps[0].input;
    if (patch->tap_count * patch->columns * patch->channels < depth)
        memset(work->window, work->weights.input_zero_point, depth);
    midge_mcu_gather(patch, work->window);
    return work->window;
}

static void convolve_pixels(void *argument, uint32_t first, uint32_t count, int8_t *output) {
    convolution *work = argument;
    const int8_t *inputs = NULL;
    for (uint32_t i = 0; i < MIDGE_MCU_TILE_PIXELS; i++) {
        inputs = i < count ? inputs_of(work, first + i) : inputs;
        midge_mcu_load_tile(&work->weights, work->tile, i, inputs);
    }
    midge_mcu_multiply_tile(&work->weights, work->tile, count, output);
}

static midge_status run_convolution(const midge_call *call) {
    const midge_mcu_layer *layer = call->params;
    const midge_window *window = &layer->window;
    const int32_t taps = window->y.taps * window->x.taps, depth = taps * layer->input_channels;
    int8_t *tile = (int8_t *)midge_call_operand(call, MIDGE_MCU_SCRATCH) +
                   midge_mcu_convolution_taps(window) * sizeof(midge_mcu_tap);
    convolution work = {
        .patches = midge_mcu_start_patches(call, window->x.dilation == 1),
        .weights = midge_mcu_weights_of(call, layer->numbers, depth, layer->output_channels,
                                        layer->output_channels),
        .tile = tile,
        .window = tile + midge_mcu_tile_bytes((size_t)depth),
        .is_pointwise = taps == 1 && window->y.stride == 1 && window->x.stride == 1 && !call->row,
    };
    return midge_mcu_sweep(call, MIDGE_MCU_TILE_PIXELS, convolve_pixels, &work);
}

static midge_status run_vector(const midge_call *call) {
    const midge_mcu_vector *params = call->params;
    const midge_mcu_weights weights = midge_mcu_weights_of(
        call, params->numbers, params->inputs, params->outputs, params->multiplier_count);
    int8_t *output = midge_call_operand(call, MIDGE_MCU_OUTPUT);
    midge_mcu_multiply_vector(&weights, params->multiplier_count > 1,
                              midge_call_operand(call, MIDGE_MCU_INPUT), output);
    midge_mcu_clamp(output, weights.channels, params->numbers.min, params->numbers.max);
    return MIDGE_OK;
}

const midge_step_kind midge_step_mcu_convolution = {
    .run = run_convolution, .name = "mcu_convolution", .operand_count = MIDGE_MCU_OPERANDS};
const midge_step_kind midge_step_mcu_vector = {
    .run = run_vector, .name = "mcu_vector", .operand_count = MIDGE_MCU_OPERANDS};
