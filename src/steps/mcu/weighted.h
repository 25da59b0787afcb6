// The steps of layers with weights, for any type. Each type's file gives them its kernels.

#ifndef MIDGE_STEPS_MCU_WEIGHTED_H
#define MIDGE_STEPS_MCU_WEIGHTED_H

#include "steps/mcu/steps.h"

typedef struct midge_mcu_tile_kernels {
    midge_mcu_tile_loader *load;
    midge_mcu_tile_product *multiply;
    uint8_t element_size;
    bool is_folded; // The bias corrects for the input's zero point.
} midge_mcu_tile_kernels;

midge_status midge_mcu_run_convolution(const midge_call *call,
                                       const midge_mcu_tile_kernels *kernels);
midge_status midge_mcu_run_depthwise(const midge_call *call, midge_mcu_window_product *kernel,
                                     uint32_t element_size);
midge_status midge_mcu_run_vector(const midge_call *call, midge_mcu_vector_product *kernel,
                                  uint32_t element_size);

// The weights of a step with the operands of a layer. The caller fills in `depth` and `format`.
midge_mcu_weights midge_mcu_weights_of(const midge_call *call, midge_mcu_numbers numbers,
                                       uint32_t channels, uint32_t multiplier_count);

#endif
