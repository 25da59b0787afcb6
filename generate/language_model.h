// A language model that has been opened and checked. It does not change afterwards.

#ifndef MIDGE_GENERATE_LANGUAGE_MODEL_H
#define MIDGE_GENERATE_LANGUAGE_MODEL_H

#include <stdatomic.h>

#include "cache.h"
#include "embedder.h"
#include "metadata.h"

enum { LM_MAX_SIGNATURES = 64, LM_EMBEDDER_COUNT = 2 };

struct midge_lm {
    atomic_size_t reference_count;
    midge_lm_info info;
    lm_container container;
    lm_metadata metadata;
    midge_model *model;
    lm_embedder embedders[LM_EMBEDDER_COUNT];   // For LM_EMBEDDINGS and the input after it.
    lm_signature signatures[LM_MAX_SIGNATURES]; // Those that were read. The next two are copies.
    lm_signature decode;
    lm_signature prefills[LM_MAX_SIGNATURES]; // Shortest first.
    int32_t prefill_lengths[LM_MAX_SIGNATURES];
    lm_cache_layout cache;
};

// Whether a tensor of the cache surely has a place for each position, so that no token overwrites
// what an earlier one wrote.
bool midge_lm_has_every_position(const midge_lm *lm, const midge_tensor *cache);

#endif
