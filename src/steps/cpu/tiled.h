// Convolutions on packed weights. The output is cut into tiles, which threads take in turn. Each
// copies the input under its tile into scratch memory, with the padding and in the form that the
// kernels multiply.

#ifndef MIDGE_STEPS_CPU_TILED_H
#define MIDGE_STEPS_CPU_TILED_H

#include "steps/cpu/chain.h"
#include "steps/cpu/panels.h"
#include "steps/nn/weighted.h"

enum {
    MIDGE_TILED_INPUT = MIDGE_CHAIN_REGISTERS + 1,
    MIDGE_TILED_WEIGHTS,
    MIDGE_TILED_OUTPUT,
    MIDGE_TILED_SCRATCH, // worker_bytes for each thread.
    // Hybrid: the formats of the input. 16 bits: a midge_q16_channel for each output channel.
    MIDGE_TILED_EXTRA,
    MIDGE_TILED_OPERANDS,
};

typedef enum midge_tiled_type {
    MIDGE_TILED_F32,
    MIDGE_TILED_Q8,
    MIDGE_TILED_HYBRID, // From bytes to floats.
    MIDGE_TILED_Q16,    // Sums must fit 32 bits without their bias: see splits_input.
} midge_tiled_type;

typedef struct midge_q16_channel {
    int64_t bias;
    midge_multiplier multiplier;
} midge_q16_channel;

// Where the rows that are computed go, in elements.
typedef struct midge_placement {
    int32_t start;
    int32_t image_stride;
    int32_t row_stride;
    int32_t skipped; // Each row loses this many from its start, and all after the next `kept`.
    int32_t kept;
} midge_placement;

// Along one axis, where the computed convolution finds its weights among the node's. One of its
// pixels may stand for several: tap t of the p-th is tap first + t * step + p * pixel_step, or has
// the weight 0 if the node has no such tap.
typedef struct midge_tap_map {
    int32_t first;
    int32_t step;
    int32_t pixel_step;
    int32_t taps;   // The node's.
    int32_t stride; // From one of those to the next.
} midge_tap_map;

// The offset of a tap among the node's weights, or -1.
static inline ptrdiff_t midge_tap_offset(const midge_tap_map *map, size_t tap, size_t pixel) {
    const ptrdiff_t index =
        map->first + (ptrdiff_t)tap * map->step + (ptrdiff_t)pixel * map->pixel_step;
    return index >= 0 && index < map->taps ? index * map->stride : -1;
}

// The taps that a float convolution multiplies by 0, because the node does not have them.
typedef struct midge_zero_taps {
    int32_t channels; // Of one of the node's output pixels, or 0 if there are no such taps.
    midge_tap_map y;
    midge_tap_map x;
} midge_zero_taps;

typedef struct midge_tiled_params {
    midge_chain chain;
    midge_convolution shape; // As computed, where an output pixel may stand for several.
    midge_placement placement;
    midge_zero_taps zero_taps;
    midge_epilogue epilogue;
    midge_q8
        input; // Its flip gives the bytes that the kernels take, of which its zero point is one.
    midge_q16 q16_output;
    int32_t row_sum_factor;     // What the packed weights lack of their true values. Usually 0.
    uint32_t pixels_per_format; // Hybrid only: output pixels.
    int32_t tile_height;        // Above 1, gemm's tiles are as wide as the output.
    int32_t tile_width;
    uint32_t column_parts;  // How many tasks share a tile's output channels.
    uint32_t pixel_group;   // For depthwise: how many pixels count as one, to fill the vectors.
    uint32_t holding_bytes; // If not 0, outputs wait in this much of the scratch to be placed.
    uint32_t worker_bytes;
    uint8_t type;
    bool uses_wide_kernels;
    bool has_wide_sums; // As midge_weighted_integer has.
    // For gemm of int16 whose sums could pass 32 bits. It multiplies the input's high bytes and
    // its low bytes in turn, and holds the sums of the high ones in the second half of
    // holding_bytes.
    bool splits_input;
    bool is_parallel;
} midge_tiled_params;

extern const midge_step_kind midge_step_gemm_f32;
extern const midge_step_kind midge_step_gemm_q8; // For all the integer types.
extern const midge_step_kind midge_step_depthwise_f32;
extern const midge_step_kind midge_step_depthwise_q8;

// The weights are, for each panel of channels, its 16 planes. Then come all the biases. Tiles
// start on multiples of the block.
extern const midge_step_kind midge_step_winograd_f32;

static inline size_t midge_input_bytes(const midge_tiled_params *params) {
    return params->type == MIDGE_TILED_F32 ? sizeof(float)
                                           : 1 + (size_t)(params->type == MIDGE_TILED_Q16);
}

// Of what the kernels write.
static inline size_t midge_result_bytes(const midge_tiled_params *params) {
    return params->type == MIDGE_TILED_Q8 ? 1 : MIDGE_WORD_BYTES;
}

static inline const midge_q8_kernels *midge_q8_for(const midge_kernels *kernels,
                                                   const midge_tiled_params *params) {
    return params->uses_wide_kernels ? kernels->q8_wide : kernels->q8;
}

static inline const midge_product_kernels *midge_products_for(const midge_kernels *kernels,
                                                              const midge_tiled_params *params) {
    return params->type == MIDGE_TILED_F32 ? &kernels->f32->products
                                           : &midge_q8_for(kernels, params)->products;
}

// How gemm sees the input under a window. Where taps lie side by side, they make one run.
typedef struct midge_runs {
    uint32_t count;
    uint32_t taps; // In each.
    uint32_t elements;
    uint32_t words;
} midge_runs;

midge_runs midge_runs_of(const midge_convolution *shape, const midge_product_kernels *products);

// Depthwise puts taps that are above one another into a word. This many words make a column of
// them.
static inline uint32_t midge_tap_layers(const midge_window *window,
                                        const midge_product_kernels *products) {
    return (uint32_t)midge_divide_up((size_t)window->y.taps, products->depth);
}

// For all the taps of a channel.
static inline uint32_t midge_depthwise_words(const midge_window *window,
                                             const midge_product_kernels *products) {
    return midge_tap_layers(window, products) * (uint32_t)window->x.taps;
}

// What a thread needs for the tile size in `params`, apart from holding_bytes, if that is under
// 2^53.
double midge_gemm_scratch_bytes(const midge_tiled_params *params,
                                const midge_product_kernels *products);
double midge_winograd_scratch_bytes(const midge_tiled_params *params,
                                    const midge_product_kernels *products);
double midge_depthwise_scratch_bytes(const midge_tiled_params *params,
                                     const midge_product_kernels *products);

#endif
