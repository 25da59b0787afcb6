// The cache: the tensors that a model's signatures take and give back, such as the keys and values
// of attention. The model itself writes them, so their layouts do not matter here.

#ifndef MIDGE_GENERATE_CACHE_H
#define MIDGE_GENERATE_CACHE_H

#include "signature.h"

// Where the tensors are in one block of memory.
typedef struct lm_cache_layout {
    midge_tensor *tensors;
    uint64_t *offsets;
    size_t count;
    uint64_t bytes;
} lm_cache_layout;

// Takes each input of `decode` that is not filled for a run. Release the layout even if this fails.
midge_status midge_lm_lay_out_cache(const lm_signature *decode, lm_cache_layout *layout,
                                    midge_error *error);
void midge_lm_release_cache_layout(lm_cache_layout *layout);

// Checks that another signature has only tensors of this cache, beside the filled inputs.
midge_status midge_lm_check_cache(const lm_cache_layout *layout, const lm_signature *signature,
                                  midge_error *error);

// Where a signature takes and gives one of the tensors. It may do neither.
midge_bound_buffer midge_lm_cache_ports(const lm_cache_layout *layout, size_t index,
                                        const lm_signature *signature);

typedef struct lm_cache {
    void *block;
    uint8_t *bytes; // The first aligned address in `block`.
} lm_cache;

// The cache starts as zeros, and takes memory from the system only where it is written.
midge_status midge_lm_allocate_cache(const lm_cache_layout *layout, lm_cache *cache,
                                     midge_error *error);
void midge_lm_clear_cache(const lm_cache_layout *layout, const lm_cache *cache);
void midge_lm_release_cache(lm_cache *cache);

bool midge_lm_is_zero(const uint8_t *bytes, size_t size);

#endif
