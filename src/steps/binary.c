#include "steps/binary.h"

static float apply_f32(midge_binary_function function, float a, float b) {
    switch (function) {
    case MIDGE_BINARY_ADD:
        return a + b;
    case MIDGE_BINARY_SUB:
        return a - b;
    case MIDGE_BINARY_MUL:
        return a * b;
    default:
        return a >= 0.0f ? a : a * b;
    }
}

static midge_status run_binary_f32(const midge_call *call) {
    const midge_binary_params *params = call->params;
    const midge_binary_function function = (midge_binary_function)params->function;
    const midge_range range = params->numbers.f32;
    const midge_axis row = params->loop.axes[0];
    const float *a = midge_call_operand(call, 0);
    const float *b = midge_call_operand(call, 1);
    float *output = midge_call_operand(call, 2);

    for (midge_cursor at = midge_cursor_start(&params->loop); !at.done; midge_cursor_next(&at)) {
        for (ptrdiff_t i = 0; i < row.extent; i++) {
            const float result = apply_f32(function, a[at.offsets[0] + i * row.strides[0]],
                                           b[at.offsets[1] + i * row.strides[1]]);
            *output++ = midge_range_clamp(result, range);
        }
    }
    return MIDGE_OK;
}

static uint8_t apply_q8(midge_binary_function function, uint8_t a, uint8_t b,
                        const midge_binary_q8 *q) {
    if (function == MIDGE_BINARY_ADD || function == MIDGE_BINARY_SUB)
        return midge_add_q8(a, b, function == MIDGE_BINARY_ADD ? 1 : -1, q);

    const int32_t value = midge_q8_load(a, q->a);
    const int32_t product = value * midge_q8_load(b, q->b);
    if (function == MIDGE_BINARY_MUL)
        return midge_q8_store(midge_rescale(product, q->output_multiplier), q->output);
    return midge_q8_store(value >= 0 ? midge_rescale(value, q->a_multiplier)
                                     : midge_rescale(product, q->b_multiplier),
                          q->output);
}

static midge_status run_binary_q8(const midge_call *call) {
    const midge_binary_params *params = call->params;
    const midge_binary_function function = (midge_binary_function)params->function;
    const midge_binary_q8 numbers = params->numbers.q8;
    const midge_axis row = params->loop.axes[0];
    const uint8_t *a = midge_call_operand(call, 0);
    const uint8_t *b = midge_call_operand(call, 1);
    uint8_t *output = midge_call_operand(call, 2);

    for (midge_cursor at = midge_cursor_start(&params->loop); !at.done; midge_cursor_next(&at)) {
        for (ptrdiff_t i = 0; i < row.extent; i++)
            *output++ = apply_q8(function, a[at.offsets[0] + i * row.strides[0]],
                                 b[at.offsets[1] + i * row.strides[1]], &numbers);
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_binary_f32 = {
    .run = run_binary_f32, .name = "binary_f32", .operand_count = 3};
const midge_step_kind midge_step_binary_q8 = {
    .run = run_binary_q8, .name = "binary_q8", .operand_count = 3};
