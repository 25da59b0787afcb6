// What a container says about its model: LiteRT-LM's LlmMetadata and ExecutorMetadata, or the
// LlmParameters of MediaPipe.

#ifndef MIDGE_GENERATE_METADATA_H
#define MIDGE_GENERATE_METADATA_H

#include "container.h"

enum { LM_MAX_STOPS = 256 };

typedef struct lm_metadata {
    midge_string bytes; // The strings point into this.
    int32_t *tokens;    // All the token numbers that it gives. The markers point into this.
    size_t token_count;
    midge_lm_marker stops[LM_MAX_STOPS];
    midge_lm_marker suppressed; // Tokens that are never to be chosen.
    midge_sampling sampling;
    int32_t context_length; // This and the next are 0 if the file does not say.
    int32_t sliding_window;
    bool overwrites_cache; // Some of the cache is a ring buffer or a recurrent state.
} lm_metadata;

// Fills a zeroed `metadata`, and the members of `info` that come from it. Release it even if this
// fails.
midge_status midge_lm_read_metadata(const lm_container *container, lm_metadata *metadata,
                                    midge_lm_info *info, midge_error *error);

void midge_lm_release_metadata(lm_metadata *metadata);

#endif
