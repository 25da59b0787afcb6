#include "steps/elementwise/quantize.h"

#include <math.h>

#include "base/error.h"
#include "numeric/float16.h"
#include "numeric/round.h"
#include "steps/elementwise/batch.h"
#include "steps/elementwise/unary_quantized.h"

typedef void batch_function(midge_batch at, midge_type type, midge_channel_scale channel,
                            const void *input, void *output);

static MIDGE_ALWAYS_INLINE midge_status run_by_channel(const midge_call *call,
                                                       batch_function *function) {
    const midge_quantize_params params = *(const midge_quantize_params *)call->params;
    const void *input = midge_call_operand(call, 0);
    void *output = midge_call_operand(call, 1);
    const midge_channel_scale *channels = midge_call_operand(call, 2);
    for (size_t run = 0; run < params.count / params.run; run++) {
        const midge_channel_scale channel = channels[run % params.channels];
        const size_t end = (run + 1) * params.run;
        for (midge_batch at = midge_batch_from(end - params.run, end); at.count;
             at = midge_batch_after(at, end))
            function(at, (midge_type)params.type, channel, input, output);
    }
    return MIDGE_OK;
}

static void quantize_batch(midge_batch at, midge_type type, midge_channel_scale channel,
                           const void *input, void *output) {
    const float *reals = (const float *)input + at.first;
    const midge_q16 format = {(int16_t)channel.zero_point, INT16_MIN, INT16_MAX};
    int32_t values[MIDGE_BATCH];
    for (size_t i = 0; i < at.count; i++)
        values[i] = midge_q16_store_float(midge_roundf(reals[i] / channel.scale), format);
    midge_batch_store(at, type, output, values);
}

static midge_status run_quantize(const midge_call *call) {
    return run_by_channel(call, quantize_batch);
}

static void dequantize_batch(midge_batch at, midge_type type, midge_channel_scale channel,
                             const void *input, void *output) {
    float *reals = (float *)output + at.first;
    int32_t values[MIDGE_BATCH];
    midge_batch_load(at, type, input, values);
    for (size_t i = 0; i < at.count; i++)
        reals[i] = channel.scale * (float)(values[i] - channel.zero_point);
}

static midge_status run_dequantize(const midge_call *call) {
    return run_by_channel(call, dequantize_batch);
}

static midge_status run_dequantize_f16(const midge_call *call) {
    const size_t count = ((const midge_count_params *)call->params)->count;
    const uint16_t *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);
    for (size_t i = 0; i < count; i++)
        output[i] = midge_float16_to_float(input[i]);
    return MIDGE_OK;
}

static midge_status run_verify(const midge_call *call) {
    const midge_verify_params params = *(const midge_verify_params *)call->params;
    float *values = midge_call_operand(call, 0);
    const float *references = midge_call_operand(call, 1);
    for (size_t i = 0; i < params.count; i++) {
        values[i] -= references[i];
        if (fabsf(values[i]) > params.limit)
            return midge_fail(call->context->error, MIDGE_ERROR_MODEL,
                              "finds element %zu further from its reference than the tolerance", i);
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_quantize = {
    .run = run_quantize, .name = "quantize", .operand_count = 3};
const midge_step_kind midge_step_dequantize = {
    .run = run_dequantize, .name = "dequantize", .operand_count = 3};
const midge_step_kind midge_step_dequantize_f16 = {
    .run = run_dequantize_f16, .name = "dequantize_f16", .operand_count = 2};
const midge_step_kind midge_step_verify = {.run = run_verify, .name = "verify", .operand_count = 2};
