// Packing a layer's weights and biases into the panels that the kernels read.

#ifndef MIDGE_BACKENDS_CPU_PACKING_H
#define MIDGE_BACKENDS_CPU_PACKING_H

#include "backends/cpu/arrangement.h"
#include "ops/nn/weighted.h"

uint64_t midge_packed_bytes(const midge_arrangement *layer);

midge_operand midge_pack(midge_node *node, const midge_arrangement *layer);

// Weights to pack for gemm or depthwise, while planning or in a run.
typedef struct midge_packing {
    const midge_arrangement *layer;
    const void *weights;          // As midge_read_weights gives them.
    const void *biases;           // As midge_read_bias gives them.
    midge_weighted_scales scales; // Unless the weights are floats.
    void *panels;
    midge_parallel *parallel; // NULL for the calling thread alone.
    uint32_t threads;
    void *scratch; // midge_packing_scratch_bytes for each of `threads`.
} midge_packing;

size_t midge_packing_scratch_bytes(const midge_arrangement *layer);
void midge_pack_panels(const midge_packing *job);

#endif
