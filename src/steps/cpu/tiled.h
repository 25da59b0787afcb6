// Convolutions on packed weights. The output is cut into tiles, which threads take in turn. Each
// copies the input under its tile into scratch memory, with the padding and in the form that the
// kernels multiply.

#ifndef MIDGE_STEPS_CPU_TILED_H
#define MIDGE_STEPS_CPU_TILED_H

#include "kernels/kernels.h"
#include "steps/step.h"
#include "steps/weighted.h"

enum {
    MIDGE_TILED_INPUT,
    MIDGE_TILED_WEIGHTS,
    MIDGE_TILED_OUTPUT,
    MIDGE_TILED_SCRATCH, // worker_bytes for each thread.
    MIDGE_TILED_OPERANDS,
};

typedef struct midge_tiled_params {
    midge_convolution shape;
    midge_epilogue epilogue;
    midge_q8 input;         // Quantised only, as is the next.
    int32_t row_sum_factor; // What the packed weights lack of their true values. Usually 0.
    int32_t tile_height;    // Above 1, gemm's tiles are as wide as the output.
    int32_t tile_width;
    uint32_t column_parts; // For gemm: how many tasks share a tile's output channels.
    uint32_t pixel_group;  // For depthwise: how many pixels count as one, to fill the vectors.
    uint32_t worker_bytes;
    uint8_t element_bytes; // Of the input and the output.
    bool is_wide;          // It uses the q8_wide kernels.
    bool is_parallel;
} midge_tiled_params;

extern const midge_step_kind midge_step_gemm_f32;
extern const midge_step_kind midge_step_gemm_q8;
extern const midge_step_kind midge_step_depthwise_f32;
extern const midge_step_kind midge_step_depthwise_q8;

static inline const midge_q8_kernels *midge_q8_for(const midge_kernels *kernels,
                                                   const midge_tiled_params *params) {
    return params->is_wide ? kernels->q8_wide : kernels->q8;
}

static inline const midge_product_kernels *midge_products_for(const midge_kernels *kernels,
                                                              const midge_tiled_params *params) {
    return params->element_bytes == sizeof(float) ? &kernels->f32->products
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

// The packed size of the weights for one group of channels.
uint64_t midge_panels_bytes(const midge_product_kernels *products, uint32_t columns,
                            uint64_t words);

// Depthwise puts taps that are above one another into a word. This many words make a column of
// them.
static inline uint32_t midge_tap_layers(const midge_window *window,
                                        const midge_product_kernels *products) {
    return (uint32_t)midge_divide_up((size_t)window->y.taps, products->depth);
}

// What a thread needs for the tile size in `params`, if that is under 2^53.
double midge_gemm_scratch_bytes(const midge_tiled_params *params,
                                const midge_product_kernels *products);
double midge_depthwise_scratch_bytes(const midge_tiled_params *params,
                                     const midge_product_kernels *products);

#endif
