// The layers with weights, for int8.

#include "steps/mcu/weighted.h"

static midge_status run_mcu_convolution(const midge_call *call) {
    static const midge_mcu_tile_kernels kernels = {midge_mcu_load_tile_q8,
                                                   midge_mcu_multiply_tile_q8, sizeof(int8_t)};
    return midge_mcu_run_convolution(call, &kernels);
}

static midge_status run_mcu_convolution_folded(const midge_call *call) {
    static const midge_mcu_tile_kernels kernels = {
        midge_mcu_load_tile_q8, midge_mcu_multiply_tile_q8, sizeof(int8_t), .is_folded = true};
    return midge_mcu_run_convolution(call, &kernels);
}

static midge_status run_mcu_depthwise(const midge_call *call) {
    return midge_mcu_run_depthwise(call, midge_mcu_depthwise_q8, sizeof(int8_t));
}

static midge_status run_mcu_vector(const midge_call *call) {
    return midge_mcu_run_vector(call, midge_mcu_multiply_vector_q8, sizeof(int8_t));
}

const midge_step_kind midge_step_mcu_convolution = {run_mcu_convolution, "mcu_convolution",
                                                    MIDGE_MCU_OPERANDS};
const midge_step_kind midge_step_mcu_convolution_folded = {
    run_mcu_convolution_folded, "mcu_convolution_folded", MIDGE_MCU_OPERANDS};
const midge_step_kind midge_step_mcu_depthwise = {run_mcu_depthwise, "mcu_depthwise",
                                                  MIDGE_MCU_OPERANDS};
const midge_step_kind midge_step_mcu_vector = {run_mcu_vector, "mcu_vector", MIDGE_MCU_OPERANDS};
