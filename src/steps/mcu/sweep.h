// What the layers share: the order in which they compute output pixels, and where they store them.

#ifndef MIDGE_STEPS_MCU_SWEEP_H
#define MIDGE_STEPS_MCU_SWEEP_H

#include "kernels/mcu/kernels.h"
#include "steps/mcu/steps.h"

// Computes `count` pixels from `first` on, which are numbered through all batches.
typedef void midge_mcu_pixels(void *work, uint32_t first, uint32_t count, int8_t *output);

// Calls `compute` for all the call's output pixels, at most `stride` at a time. It is inline so
// that `compute` can be inlined too.
static MIDGE_ALWAYS_INLINE midge_status midge_mcu_sweep(const midge_call *call, uint32_t stride,
                                                        midge_mcu_pixels *compute, void *work) {
    const midge_mcu_layer *layer = call->params;
    const uint32_t width = (uint32_t)layer->window.x.output;
    const uint32_t channels = (uint32_t)layer->output_channels;
    int8_t *output = midge_call_operand(call, MIDGE_MCU_OUTPUT);
    uint32_t first = 0, count = midge_window_pixels(&layer->window);
    if (call->row) {
        first = (uint32_t)*call->row * width;
        count = width;
        output += (uint32_t)(*call->row % layer->output_rows) * width * channels;
    }

    const int64_t gap =
        (int64_t)call->operands[MIDGE_MCU_INPUT].offset - call->operands[MIDGE_MCU_OUTPUT].offset;
    const bool is_forward = gap >= layer->lead;
    const uint32_t move = is_forward ? stride : 0 - stride;
    for (uint32_t at = is_forward ? 0 : (count - 1) / stride * stride;
         at < count && midge_should_continue(call); at += move)
        compute(work, first + at, MIDGE_MIN(count - at, stride), output + at * channels);
    midge_mcu_clamp(output, count * channels, layer->numbers.min, layer->numbers.max);
    return MIDGE_OK;
}

#endif
