// Reference steps that convert to and from float32.

#ifndef MIDGE_STEPS_QUANTIZE_H
#define MIDGE_STEPS_QUANTIZE_H

#include "base/element.h"
#include "steps/step.h"

typedef struct midge_channel_q8 {
    float scale;
    midge_q8 format;
} midge_channel_q8;

// The tensor as [outer, channels, inner]. With one scale for all of it, there is one channel.
typedef struct midge_quantize_params {
    int32_t outer;
    int32_t channels;
    int32_t inner;
} midge_quantize_params;

// Operands: input, output, and a midge_channel_q8 for each channel.
extern const midge_step_kind midge_step_quantize_q8;
extern const midge_step_kind midge_step_dequantize_q8;

// Takes midge_count_params. Operands: input, output.
extern const midge_step_kind midge_step_dequantize_f16;

#endif
