// The tokens, and the sequences of tokens, that end a reply.

#ifndef MIDGE_GENERATE_STOPS_H
#define MIDGE_GENERATE_STOPS_H

#include "support.h"

typedef struct lm_stops {
    // One block: these sequences, and then the tokens that they point to.
    midge_token_sequence *sequences;
    size_t count;
} lm_stops;

// Copies the model's stops and those of `sampling`. On failure `stops` does not change.
midge_status midge_lm_set_stops(lm_stops *stops, const midge_lm_info *info,
                                const midge_sampling *sampling, midge_error *error);
void midge_lm_release_stops(lm_stops *stops);

// The length of the shortest stop that the tokens end with, or 0.
size_t midge_lm_stop_at_end(const lm_stops *stops, const int32_t *tokens, size_t count);

// Whether more tokens could make these into a stop.
bool midge_lm_may_become_stop(const lm_stops *stops, const int32_t *tokens, size_t count);

#endif
