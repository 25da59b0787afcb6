#include "steps/nn/attention.h"

#include <math.h>
#include <string.h>

#include "steps/nn/softmax.h"

// One head of one query, and the first of the keys, values and mask entries that it attends to.
typedef struct {
    const float *query;
    const float *keys;
    const float *values;
    const float *mask;
} attention_view;

static void attend(const midge_attention_params *params, attention_view head, float *scores,
                   float *output) {
    const size_t depth = (size_t)params->depth, stride = (size_t)params->key_heads * depth;
    const size_t keys = (size_t)params->keys;

    float max = -INFINITY;
    for (size_t key = 0; key < keys; key++) {
        float score = 0;
        for (size_t i = 0; i < depth; i++)
            score += head.query[i] * head.keys[key * stride + i];
        score *= params->scale;
        if (params->cap != 0)
            score = tanhf(score / params->cap) * params->cap;
        scores[key] = head.mask ? score + head.mask[key * (size_t)params->mask_strides[3]] : score;
        max = MIDGE_MAX(scores[key], max);
    }
    float sum = 0;
    for (size_t key = 0; key < keys; key++) {
        scores[key] = expf(midge_below_greatest(scores[key], max));
        sum += scores[key];
    }
    memset(output, 0, depth * sizeof *output);
    for (size_t key = 0; key < keys; key++) {
        const float weight = scores[key] / sum;
        for (size_t i = 0; i < depth; i++)
            output[i] += weight * head.values[key * stride + i];
    }
}

static midge_status run_attention(const midge_call *call) {
    const midge_attention_params params = *(const midge_attention_params *)call->params;
    const float *query = midge_call_operand(call, 0), *keys = midge_call_operand(call, 1);
    const float *values = midge_call_operand(call, 2), *mask = midge_call_operand(call, 3);
    float *output = midge_call_operand(call, 4), *scores = midge_call_operand(call, 5);
    const int32_t group = params.heads / params.key_heads, *strides = params.mask_strides;

    for (int32_t batch = 0; batch < params.batches; batch++) {
        for (int32_t position = 0; position < params.queries; position++) {
            for (int32_t head = 0; head < params.heads && midge_goes_on(call); head++) {
                const int32_t shared =
                    batch * params.key_batch_stride + head / group * params.depth;
                const int32_t row = batch * strides[0] + head * strides[1] + position * strides[2];
                attend(&params,
                       (attention_view){query, keys + shared, values + shared,
                                        mask ? mask + row : NULL},
                       scores, output);
                query += params.depth;
                output += params.depth;
            }
        }
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_attention = {
    .run = run_attention, .name = "attention", .operand_count = 6};
