// Chooses a token from logits.

#ifndef MIDGE_GENERATE_SAMPLER_H
#define MIDGE_GENERATE_SAMPLER_H

#include "support.h"

typedef struct lm_candidate {
    float score; // A logit at first, and then a weight in proportion to the probability.
    int32_t token;
} lm_candidate;

typedef struct lm_sampler {
    midge_sampling settings;
    uint64_t random_state;
    lm_candidate *candidates; // Room for the whole vocabulary.
} lm_sampler;

// Checks the temperature and top_p.
midge_status midge_lm_check_sampling(const midge_sampling *sampling, midge_error *error);

// Returns -1 if the greatest logit is not finite. A NaN is never chosen.
int32_t midge_lm_sample(lm_sampler *sampler, const float *logits, int32_t count);

#endif
