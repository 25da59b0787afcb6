// Lowering a node that slides a window.

#ifndef MIDGE_BACKENDS_MCU_LAYER_H
#define MIDGE_BACKENDS_MCU_LAYER_H

#include "backends/mcu/mcu.h"

// Emits a layer's step. The caller fills in the window, channels and numbers of `layer`, which
// starts the parameters, and all `operands` except the input and output. Where possible, the output
// overwrites the part of the input that has already been read.
midge_status midge_mcu_emit_layer(midge_node *node, const midge_step_kind *kind,
                                  midge_mcu_layer *layer, size_t params_size,
                                  midge_operand *operands);

static inline midge_mcu_numbers midge_mcu_numbers_of(midge_q8 input, midge_q8 output) {
    return (midge_mcu_numbers){
        .input_zero_point = (int8_t)midge_q8_signed_zero_point(input),
        .output_zero_point = (int8_t)midge_q8_signed_zero_point(output),
        .min = (int8_t)(output.min + INT8_MIN),
        .max = (int8_t)(output.max + INT8_MIN),
    };
}

#endif
