// The layers with weights, for float32.

#include "steps/mcu/weighted.h"

static midge_status run_mcu_convolution_f32(const midge_call *call) {
    static const midge_mcu_tile_kernels kernels = {midge_mcu_load_tile_f32,
                                                   midge_mcu_multiply_tile_f32, sizeof(float)};
    return midge_mcu_run_convolution(call, &kernels);
}

static midge_status run_mcu_depthwise_f32(const midge_call *call) {
    return midge_mcu_run_depthwise(call, midge_mcu_depthwise_f32, sizeof(float));
}

static midge_status run_mcu_vector_f32(const midge_call *call) {
    return midge_mcu_run_vector(call, midge_mcu_multiply_vector_f32, sizeof(float));
}

const midge_step_kind midge_step_mcu_convolution_f32 = {run_mcu_convolution_f32,
                                                        "mcu_convolution_f32", MIDGE_MCU_OPERANDS};
const midge_step_kind midge_step_mcu_depthwise_f32 = {run_mcu_depthwise_f32, "mcu_depthwise_f32",
                                                      MIDGE_MCU_OPERANDS};
const midge_step_kind midge_step_mcu_vector_f32 = {run_mcu_vector_f32, "mcu_vector_f32",
                                                   MIDGE_MCU_OPERANDS};
