// Packing weights into the compressed panels of kernels/compressed.h.

#ifndef MIDGE_BACKENDS_CPU_COMPRESSED_PACKING_H
#define MIDGE_BACKENDS_CPU_COMPRESSED_PACKING_H

#include "backends/cpu/cpu.h"
#include "steps/cpu/compressed.h"

typedef struct midge_compressed_layer {
    midge_compressed_params params;
    midge_tensor weights; // As stored: before any DEQUANTIZE.
} midge_compressed_layer;

uint64_t midge_compressed_bytes(const midge_node *node, const midge_compressed_params *params);

midge_operand midge_pack_compressed(midge_node *node, const midge_compressed_layer *layer);

#endif
