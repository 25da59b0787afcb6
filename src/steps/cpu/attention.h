// Attention on the vector kernels. Each query is a *row*, and rows that share their keys and values
// form a *batch*. A thread takes one tile of a batch's rows at a time, and stores the scores of
// that tile only.

#ifndef MIDGE_STEPS_CPU_ATTENTION_H
#define MIDGE_STEPS_CPU_ATTENTION_H

#include "kernels/kernels.h"
#include "steps/nn/attention.h"

enum { MIDGE_ATTENTION_TILE_ROWS = 48 };

typedef struct midge_vector_attention_params {
    uint32_t batches;
    uint32_t rows;        // In each batch.
    uint32_t batch_parts; // How many parts the batches are divided into.
    uint32_t tile_parts;  // How many tasks share the tiles of each part.
    uint32_t worker_bytes;
    // The row axes that stay within a batch come first. The keys and the values must each have a
    // stride of 1 along either the axis of keys or the axis of depth.
    midge_attention_params attention;
} midge_vector_attention_params;

// It has the operands of midge_step_attention, with `worker_bytes` of scratch for each thread.
extern const midge_step_kind midge_step_vector_attention;

// The scratch bytes that one thread needs. `rows` and `attention` must already be set.
uint64_t midge_attention_scratch_bytes(const midge_vector_attention_params *params,
                                       const midge_kernels *kernels);

#endif
