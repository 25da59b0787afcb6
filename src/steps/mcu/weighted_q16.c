// The layers with weights, for int16.

#include "steps/mcu/weighted.h"

static midge_status run_mcu_convolution_q16(const midge_call *call) {
    static const midge_mcu_tile_kernels kernels = {midge_mcu_load_tile_q16,
                                                   midge_mcu_multiply_tile_q16, sizeof(int16_t)};
    return midge_mcu_run_convolution(call, &kernels);
}

static midge_status run_mcu_depthwise_q16(const midge_call *call) {
    return midge_mcu_run_depthwise(call, midge_mcu_depthwise_q16, sizeof(int16_t));
}

static midge_status run_mcu_vector_q16(const midge_call *call) {
    return midge_mcu_run_vector(call, midge_mcu_multiply_vector_q16, sizeof(int16_t));
}

const midge_step_kind midge_step_mcu_convolution_q16 = {run_mcu_convolution_q16,
                                                        "mcu_convolution_q16", MIDGE_MCU_OPERANDS};
const midge_step_kind midge_step_mcu_depthwise_q16 = {run_mcu_depthwise_q16, "mcu_depthwise_q16",
                                                      MIDGE_MCU_OPERANDS};
const midge_step_kind midge_step_mcu_vector_q16 = {run_mcu_vector_q16, "mcu_vector_q16",
                                                   MIDGE_MCU_OPERANDS};
