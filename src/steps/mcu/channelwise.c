// Layers in which each output channel comes from the same channel of the input.

#include "steps/mcu/patches.h"
#include "steps/mcu/sweep.h"

typedef struct {
    midge_mcu_patches patches;
    midge_mcu_weights weights;
} depthwise;

static void convolve_channelwise(void *argument, uint32_t pixel, uint32_t count, int8_t *output) {
    (void)count;
    depthwise *work = argument;
    midge_mcu_depthwise(&work->weights, midge_mcu_patch_at(&work->patches, pixel), output);
}

static void pool_max(void *patches, uint32_t pixel, uint32_t count, int8_t *output) {
    (void)count;
    midge_mcu_max_pool(midge_mcu_patch_at(patches, pixel), output);
}

static void pool_average(void *patches, uint32_t pixel, uint32_t count, int8_t *output) {
    (void)count;
    midge_mcu_average_pool(midge_mcu_patch_at(patches, pixel), output);
}

static midge_status run_depthwise(const midge_call *call) {
    const midge_mcu_layer *layer = call->params;
    depthwise work = {
        midge_mcu_start_patches(call, false),
        midge_mcu_weights_of(call, layer->numbers, 0, layer->output_channels,
                             layer->output_channels),
    };
    return midge_mcu_sweep(call, 1, convolve_channelwise, &work);
}

static midge_status run_max_pool(const midge_call *call) {
    midge_mcu_patches patches = midge_mcu_start_patches(call, true);
    return midge_mcu_sweep(call, 1, pool_max, &patches);
}

static midge_status run_average_pool(const midge_call *call) {
    midge_mcu_patches patches = midge_mcu_start_patches(call, true);
    return midge_mcu_sweep(call, 1, pool_average, &patches);
}

const midge_step_kind midge_step_mcu_depthwise = {
    .run = run_depthwise, .name = "mcu_depthwise", .operand_count = MIDGE_MCU_OPERANDS};
const midge_step_kind midge_step_mcu_max_pool = {
    .run = run_max_pool, .name = "mcu_max_pool", .operand_count = MIDGE_MCU_WEIGHTS};
const midge_step_kind midge_step_mcu_average_pool = {
    .run = run_average_pool, .name = "mcu_average_pool", .operand_count = MIDGE_MCU_WEIGHTS};
