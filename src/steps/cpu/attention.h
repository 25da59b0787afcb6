// Attention on the vector kernels. Each query is a *row*, and rows that share their keys and values
// form a *batch*. A thread takes one *tile* of a batch's rows at a time. It never stores the whole
// matrix of scores, and does not read the keys that a mask removes from both ends of all its rows.

#ifndef MIDGE_STEPS_CPU_ATTENTION_H
#define MIDGE_STEPS_CPU_ATTENTION_H

#include "kernels/kernels.h"
#include "steps/nn/attention.h"

typedef struct midge_vector_attention_params {
    uint32_t batches;
    uint32_t rows;    // In each batch.
    uint32_t parts;   // How many tasks share the tiles.
    uint32_t workers; // How many threads may run those tasks.
    uint32_t worker_bytes;
    bool has_mask;
    // The row axes that stay within a batch come first. The keys and the values must each have a
    // stride of 1 along either the axis of keys or the axis of depth.
    midge_attention_params attention;
} midge_vector_attention_params;

// It has the operands of midge_step_attention, with `worker_bytes` of scratch for each worker.
extern const midge_step_kind midge_step_vector_attention;

static inline uint32_t midge_attention_tiles(const midge_vector_attention_params *params) {
    return params->batches * (uint32_t)midge_divide_up(params->rows, MIDGE_TILE_COLUMNS);
}

// The scratch bytes that one thread needs. `rows`, `has_mask` and `attention` must already be set.
uint64_t midge_attention_scratch_bytes(const midge_vector_attention_params *params,
                                       const midge_kernels *kernels);

// What the step multiplies each query by.
static inline float midge_query_factor(const midge_attention_params *params) {
    return params->cap != 0 ? params->scale / params->cap : params->scale;
}

#endif
