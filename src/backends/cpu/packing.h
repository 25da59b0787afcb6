// Packing a node's weights, bias and multipliers into the panels that kernels.h describes.

#ifndef MIDGE_BACKENDS_CPU_PACKING_H
#define MIDGE_BACKENDS_CPU_PACKING_H

#include "backends/cpu/cpu.h"
#include "steps/cpu/tiled.h"

typedef struct midge_packing {
    const midge_kernels *kernels;
    midge_tiled_params params;
    midge_q8 weight_format; // Quantised only.
    bool is_depthwise;
} midge_packing;

// Where a word holds weights as bytes, they are packed as if their zero point were in the middle of
// their range. This is what each then lacks.
int32_t midge_row_sum_factor(const midge_product_kernels *products, midge_q8 weight_format);

uint64_t midge_packed_bytes(const midge_packing *packing);

midge_operand midge_pack(midge_node *node, const midge_packing *packing);

#endif
