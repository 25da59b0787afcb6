// Scaled dot-product attention on float32 tensors of [batch, position, head, depth].

#ifndef MIDGE_STEPS_NN_ATTENTION_H
#define MIDGE_STEPS_NN_ATTENTION_H

#include "steps/step.h"

typedef struct midge_attention_params {
    int32_t batches;
    int32_t queries;
    int32_t keys;
    int32_t heads;
    int32_t key_heads; // Each serves a run of the query's heads.
    int32_t depth;
    int32_t key_batch_stride; // 0 if all batches share their keys and values.
    int32_t mask_strides[4];  // For batch, head, query and key.
    float scale;
    float cap; // Scores are squashed to within this of zero. 0 for no cap.
} midge_attention_params;

// Operands: query, key, value, an optional mask that is added to the scores, output, and scratch of
// a float for each key.
extern const midge_step_kind midge_step_attention;

#endif
