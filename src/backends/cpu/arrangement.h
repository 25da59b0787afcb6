// An *arrangement* says how a layer with constant weights is computed: as which convolution, and by
// which method.

#ifndef MIDGE_BACKENDS_CPU_ARRANGEMENT_H
#define MIDGE_BACKENDS_CPU_ARRANGEMENT_H

#include "backends/cpu/cpu.h"
#include "steps/cpu/tiled.h"

typedef enum midge_method { MIDGE_BY_GEMM, MIDGE_BY_DEPTHWISE, MIDGE_BY_WINOGRAD } midge_method;

// How the node's pixels are put into longer rows.
typedef enum midge_rows {
    MIDGE_ROWS_AS_GIVEN,
    MIDGE_ROWS_JOINED,
    MIDGE_ROWS_FROM_COLUMNS,
    MIDGE_ROWS_IN_STRIPS // See midge_depthwise_3x3.
} midge_rows;

// The choices that depend on the input's shape and the phase. Together with the node, the kernels
// and the method, they fully determine the packed weights.
typedef struct midge_variant {
    uint8_t phase;
    uint8_t rows;
    uint8_t
        merged_pixels; // 0 if pixels are not merged. For Winograd's method, the size of a block.
} midge_variant;

typedef struct midge_arrangement {
    const midge_kernels *kernels;
    midge_tiled_params params;
    midge_method method;
    int32_t channels;       // The node's output channels. Column c is channel c % channels.
    int32_t channel_stride; // In the node's weights, as is `input_stride`.
    int32_t input_stride;
    midge_tap_map y;
    midge_tap_map x;
    int32_t weights_zero_point; // For the weights as midge_read_weights returns them.
    midge_variant variant;
} midge_arrangement;

static inline const midge_product_kernels *midge_layer_products(const midge_arrangement *layer) {
    return midge_products_for(layer->kernels, &layer->params);
}

#endif
