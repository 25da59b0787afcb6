#include "steps/elementwise/requantize.h"

#include "numeric/round.h"

static int16_t requantize_element(const midge_requantize_params *params, int32_t element) {
    return midge_q16_store_float(midge_roundf((float)element * params->factor + params->offset),
                                 params->output);
}

static midge_status run_requantize(const midge_call *call) {
    const midge_requantize_params params = *(const midge_requantize_params *)call->params;
    const void *input = midge_call_operand(call, 0);
    void *output = midge_call_operand(call, 1);
    if (params.type == MIDGE_INT16) {
        for (size_t i = 0; i < params.count; i++)
            ((int16_t *)output)[i] = requantize_element(&params, ((const int16_t *)input)[i]);
        return MIDGE_OK;
    }
    uint8_t table[UINT8_MAX + 1];
    for (int32_t i = 0; i <= UINT8_MAX; i++)
        table[i] = (uint8_t)requantize_element(&params, params.type == MIDGE_INT8 ? (int8_t)i : i);
    for (size_t i = 0; i < params.count; i++)
        ((uint8_t *)output)[i] = table[((const uint8_t *)input)[i]];
    return MIDGE_OK;
}

const midge_step_kind midge_step_requantize = {
    .run = run_requantize, .name = "requantize", .operand_count = 2};
