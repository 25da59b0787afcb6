// Reference steps that convert quantised values to and from float32.

#ifndef MIDGE_STEPS_ELEMENTWISE_QUANTIZE_H
#define MIDGE_STEPS_ELEMENTWISE_QUANTIZE_H

#include "steps/step.h"

typedef struct midge_channel_scale {
    float scale;
    int32_t zero_point;
} midge_channel_scale;

// Each `run` consecutive elements belong to one channel, and the channels repeat in turn. With a
// single scale, the whole tensor is one run.
typedef struct midge_quantize_params {
    int32_t type; // The quantised type, whose values fit int16.
    uint32_t count;
    uint32_t channels;
    uint32_t run;
} midge_quantize_params;

// Operands: input, output, and a midge_channel_scale for each channel.
extern const midge_step_kind midge_step_quantize;
extern const midge_step_kind midge_step_dequantize;

// Takes midge_count_params. Operands: input, output.
extern const midge_step_kind midge_step_dequantize_f16;

typedef struct midge_verify_params {
    uint32_t count;
    float limit; // A larger difference fails the run.
} midge_verify_params;

// Operands: float32 values, which become the differences, and the reference values to subtract.
extern const midge_step_kind midge_step_verify;

#endif
