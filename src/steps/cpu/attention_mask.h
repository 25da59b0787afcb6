// Finding which keys an attention mask removes, and applying a mask to scores.

#ifndef MIDGE_STEPS_CPU_ATTENTION_MASK_H
#define MIDGE_STEPS_CPU_ATTENTION_MASK_H

#include "kernels/kernels.h"
#include "steps/nn/attention.h"

typedef struct midge_key_range {
    size_t first;
    size_t end;
} midge_key_range;

// What one row of a mask does. It removes all keys outside `kept`, and leaves the scores from
// kept.first up to `plain_end` as they are. So the mask need only be applied to the rest of `kept`.
typedef struct midge_mask_summary {
    const uint8_t *mask; // The row, or NULL if there is no mask.
    midge_key_range kept;
    size_t plain_end;
} midge_mask_summary;

// A row that is all masked keeps all its keys, since its softmax is uniform.
midge_mask_summary midge_summarize_mask(const midge_attention_params *params, const uint8_t *mask);

// Masks the scores of `keys`, of which scores[0] is the first. Removed keys get -infinity.
void midge_apply_mask(const midge_attention_params *params, const midge_kernels *kernels,
                      const midge_mask_summary *summary, midge_key_range keys, float *scores);

// Applies the soft cap, if there is one, to scores that have already been divided by it.
void midge_apply_cap(const midge_attention_params *params, const midge_kernels *kernels,
                     size_t count, float *scores);

#endif
