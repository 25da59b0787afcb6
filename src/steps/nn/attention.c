#include "steps/nn/attention.h"

#include <math.h>

#include "steps/nn/softmax.h"

midge_attention_cursor midge_attention_cursor_at(const midge_call *call,
                                                 const midge_attention_params *params,
                                                 uint32_t row) {
    midge_attention_cursor cursor = {params,
                                     {midge_call_operand(call, MIDGE_ATTENTION_QUERY),
                                      midge_call_operand(call, MIDGE_ATTENTION_KEY),
                                      midge_call_operand(call, MIDGE_ATTENTION_VALUE),
                                      midge_call_operand(call, MIDGE_ATTENTION_MASK),
                                      midge_call_operand(call, MIDGE_ATTENTION_OUTPUT)}};
    for (int32_t i = MIDGE_FIRST_ROW_AXIS; i < params->axis_count; i++) {
        const midge_attention_axis *axis = &params->axes[i];
        cursor.positions[i] = (int32_t)(row % (uint32_t)axis->extent);
        row /= (uint32_t)axis->extent;
        for (size_t tensor = 0; tensor < MIDGE_ATTENTION_TENSORS; tensor++)
            cursor.offsets[tensor] += (size_t)cursor.positions[i] * (size_t)axis->strides[tensor];
    }
    return cursor;
}

void midge_mask_scores(const midge_attention_params *params, const void *mask, int32_t count,
                       float *scores) {
    const midge_attention_axis keys = params->axes[MIDGE_AXIS_OF_KEYS];
    for (int32_t key = 0; key < count; key++) {
        const int32_t at = key * keys.strides[MIDGE_ATTENTION_MASK];
        if (!params->is_mask_boolean)
            scores[key] += ((const float *)mask)[at];
        else if ((((const uint8_t *)mask)[at] != 0) == params->fills_where)
            scores[key] = params->fill;
    }
}

static void score_keys(const midge_attention_params *params, midge_attention_row row,
                       float *scores) {
    const midge_attention_axis keys = params->axes[MIDGE_AXIS_OF_KEYS];
    const midge_attention_axis depth = params->axes[MIDGE_AXIS_OF_DEPTH];
    for (int32_t key = 0; key < keys.extent; key++) {
        float score = 0;
        for (int32_t i = 0; i < depth.extent; i++)
            score += row.query[(ptrdiff_t)i * depth.strides[MIDGE_ATTENTION_QUERY]] *
                     row.keys[key * keys.strides[MIDGE_ATTENTION_KEY] +
                              i * depth.strides[MIDGE_ATTENTION_KEY]];
        score *= params->scale;
        scores[key] = params->cap != 0 ? tanhf(score / params->cap) * params->cap : score;
    }
    if (row.mask)
        midge_mask_scores(params, row.mask, keys.extent, scores);
}

static void average_values(const midge_attention_params *params, midge_attention_row row,
                           const float *weights) {
    const midge_attention_axis keys = params->axes[MIDGE_AXIS_OF_KEYS];
    const midge_attention_axis depth = params->axes[MIDGE_AXIS_OF_VALUE_DEPTH];
    for (int32_t i = 0; i < depth.extent; i++) {
        float sum = 0;
        for (int32_t key = 0; key < keys.extent; key++)
            sum += weights[key] * row.values[key * keys.strides[MIDGE_ATTENTION_VALUE] +
                                             i * depth.strides[MIDGE_ATTENTION_VALUE]];
        row.output[(ptrdiff_t)i * depth.strides[MIDGE_ATTENTION_OUTPUT]] = sum;
    }
}

static midge_status run_attention(const midge_call *call) {
    const midge_attention_params *params = call->params;
    float *scores = midge_call_operand(call, MIDGE_ATTENTION_SCRATCH);
    uint32_t rows = 1;
    for (int32_t i = MIDGE_FIRST_ROW_AXIS; i < params->axis_count; i++)
        rows *= (uint32_t)params->axes[i].extent;
    midge_attention_cursor cursor = midge_attention_cursor_at(call, params, 0);
    for (uint32_t number = 0; number < rows && midge_should_continue(call); number++) {
        const midge_attention_row row = midge_take_attention_row(&cursor);
        score_keys(params, row, scores);
        midge_softmax_row(scores, params->axes[MIDGE_AXIS_OF_KEYS].extent, params->beta, scores);
        average_values(params, row, scores);
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_attention = {
    .run = run_attention, .name = "attention", .operand_count = MIDGE_ATTENTION_OPERANDS};
