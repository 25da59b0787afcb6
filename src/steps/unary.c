#include "steps/unary.h"

#include <math.h>

static midge_status run_clamp_f32(const midge_call *call) {
    const midge_clamp_params params = *(const midge_clamp_params *)call->params;
    const float *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);
    for (size_t i = 0; i < params.count; i++)
        output[i] = midge_range_clamp(input[i], params.range);
    return MIDGE_OK;
}

static midge_status run_logistic_f32(const midge_call *call) {
    const size_t count = ((const midge_count_params *)call->params)->count;
    const float *input = midge_call_operand(call, 0);
    float *output = midge_call_operand(call, 1);
    for (size_t i = 0; i < count; i++)
        output[i] = 1.0f / (1.0f + expf(-input[i]));
    return MIDGE_OK;
}

static midge_status run_lookup(const midge_call *call) {
    const size_t count = ((const midge_count_params *)call->params)->count;
    const uint8_t *input = midge_call_operand(call, 0);
    uint8_t *output = midge_call_operand(call, 1);
    const uint8_t *table = midge_call_operand(call, 2);
    for (size_t i = 0; i < count; i++)
        output[i] = table[input[i]];
    return MIDGE_OK;
}

const midge_step_kind midge_step_clamp_f32 = {
    .run = run_clamp_f32, .name = "clamp_f32", .operand_count = 2};
const midge_step_kind midge_step_logistic_f32 = {
    .run = run_logistic_f32, .name = "logistic_f32", .operand_count = 2};
const midge_step_kind midge_step_lookup = {.run = run_lookup, .name = "lookup", .operand_count = 3};
