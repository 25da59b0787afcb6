#include "steps/mcu/patches.h"
#include "steps/mcu/sweep.h"

static void pool_max(void *patches, uint32_t pixel, uint32_t count, int8_t *output) {
    (void)count;
    midge_mcu_max_pool(midge_mcu_patch_at(patches, pixel), output);
}

static void pool_average(void *patches, uint32_t pixel, uint32_t count, int8_t *output) {
    (void)count;
    midge_mcu_average_pool(midge_mcu_patch_at(patches, pixel), output);
}

static midge_status run_max_pool(const midge_call *call) {
    midge_mcu_patches patches = midge_mcu_start_patches(call, true);
    return midge_mcu_sweep(call, 1, pool_max, &patches);
}

static midge_status run_average_pool(const midge_call *call) {
    midge_mcu_patches patches = midge_mcu_start_patches(call, true);
    return midge_mcu_sweep(call, 1, pool_average, &patches);
}

const midge_step_kind midge_step_mcu_max_pool = {
    .run = run_max_pool, .name = "mcu_max_pool", .operand_count = MIDGE_MCU_WEIGHTS};
const midge_step_kind midge_step_mcu_average_pool = {
    .run = run_average_pool, .name = "mcu_average_pool", .operand_count = MIDGE_MCU_WEIGHTS};
