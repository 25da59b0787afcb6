#include "steps/quantize.h"

#include <math.h>

#include "base/float16.h"
#include "steps/unary.h"

static midge_status run_quantize_q8(const midge_call *call) {
    const midge_quantize_params params = *(const midge_quantize_params *)call->params;
    const float *input = midge_call_operand(call, 0);
    uint8_t *output = midge_call_operand(call, 1);
    const midge_channel_q8 *channels = midge_call_operand(call, 2);
    for (int32_t run = 0; run < params.outer * params.channels; run++) {
        const midge_channel_q8 channel = channels[run % params.channels];
        for (int32_t i = 0; i < params.inner; i++)
            *output++ = midge_q8_store_float(roundf(*input++ / channel.scale), channel.format);
    }
    return MIDGE_OK;
}

static midge_status run_dequantize_q8(const midge_call *call) {
    const midge_quantize_params params = *(const midge_quantize_params *)call->params;
    const uint8_t *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);
    const midge_channel_q8 *channels = midge_call_operand(call, 2);
    for (int32_t run = 0; run < params.outer * params.channels; run++) {
        const midge_channel_q8 channel = channels[run % params.channels];
        for (int32_t i = 0; i < params.inner; i++)
            *output++ = channel.scale * (float)midge_q8_load(*input++, channel.format);
    }
    return MIDGE_OK;
}

static midge_status run_dequantize_f16(const midge_call *call) {
    const size_t count = ((const midge_count_params *)call->params)->count;
    const uint16_t *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);
    for (size_t i = 0; i < count; i++)
        output[i] = midge_float16_to_float(input[i]);
    return MIDGE_OK;
}

const midge_step_kind midge_step_quantize_q8 = {
    .run = run_quantize_q8, .name = "quantize_q8", .operand_count = 3};
const midge_step_kind midge_step_dequantize_q8 = {
    .run = run_dequantize_q8, .name = "dequantize_q8", .operand_count = 3};
const midge_step_kind midge_step_dequantize_f16 = {
    .run = run_dequantize_f16, .name = "dequantize_f16", .operand_count = 2};
