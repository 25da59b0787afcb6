// Convolutions on packed weights. The output is cut into tiles, which threads take in turn. Where
// necessary, a thread first *stages* the input under its tile: it copies the input to scratch
// memory, with padding and in the form that the kernels multiply.

#ifndef MIDGE_STEPS_CPU_TILED_H
#define MIDGE_STEPS_CPU_TILED_H

#include "kernels/windows.h"
#include "kernels/winograd.h"
#include "steps/cpu/chain.h"
#include "steps/cpu/panels.h"
#include "steps/nn/weighted.h"

enum {
    MIDGE_TILED_INPUT = MIDGE_CHAIN_REGISTERS + 1,
    MIDGE_TILED_WEIGHTS,
    MIDGE_TILED_OUTPUT,
    MIDGE_TILED_SCRATCH, // worker_bytes for each thread.
    // Hybrid: the input's row formats. int16: an array of midge_q16_rescaler.
    MIDGE_TILED_EXTRA,
    MIDGE_TILED_OPERANDS,
};

typedef enum midge_tiled_type {
    MIDGE_TILED_F32,
    MIDGE_TILED_Q8,
    MIDGE_TILED_HYBRID, // From bytes to floats.
    MIDGE_TILED_Q16,    // Sums must fit 32 bits without their bias: see row_limit.
} midge_tiled_type;

// Where the computed rows go in the output tensor, counted in elements.
typedef struct midge_placement {
    int32_t start;
    int32_t image_stride;
    int32_t row_stride;
    // Each row drops its first `skipped` elements, and stores only the next `kept`.
    int32_t skipped;
    int32_t kept;
} midge_placement;

// The convolution that is computed may differ from the node's: one computed pixel may stand for
// several of the node's pixels. This maps computed taps to the node's taps along one axis. For the
// p-th of those pixels, computed tap t is the node's tap first + t * step + p * pixel_step. If the
// node has no such tap, the weight is 0.
typedef struct midge_tap_map {
    int32_t first;
    int32_t step;
    int32_t pixel_step;
    int32_t taps;   // How many taps the node has.
    int32_t stride; // The distance between taps in the node's weights.
} midge_tap_map;

// The offset of a computed tap in the node's weights, or -1 if the node has no such tap.
static inline ptrdiff_t midge_tap_offset(const midge_tap_map *map, size_t tap, size_t pixel) {
    const ptrdiff_t index =
        map->first + (ptrdiff_t)tap * map->step + (ptrdiff_t)pixel * map->pixel_step;
    return index >= 0 && index < map->taps ? index * map->stride : -1;
}

// The taps that a float convolution multiplies by 0, because the node does not have them.
typedef struct midge_zero_taps {
    int32_t channels; // The node's output channels, or 0 if there are no such taps.
    midge_tap_map y;
    midge_tap_map x;
} midge_zero_taps;

typedef struct midge_tiled_params {
    midge_chain chain;
    midge_convolution shape; // As computed. One output pixel may stand for several of the node's.
    midge_placement placement;
    midge_zero_taps zero_taps;
    midge_epilogue epilogue;
    // XORing the input with `flip` gives the bytes that the kernels take. `zero_point` is already
    // in that form.
    midge_q8 input;
    midge_q16 q16_output;
    // Minus the zero point that is left in the packed weights. Usually 0.
    int32_t row_sum_factor;
    uint32_t pixels_per_format; // Hybrid only: how many output pixels share one input format.
    // For gemm, a tile that is more than 1 high is as wide as the output.
    int32_t tile_height;
    int32_t tile_width;
    uint32_t column_parts; // How many tasks share a tile's output channels.
    uint32_t run_words;    // For gemv: the length of the vector.
    uint32_t pixel_group;  // For depthwise: how many pixels count as one, to fill the vectors.
    // If not 0, results are first held in this many bytes of scratch, and then moved to the output.
    uint32_t holding_bytes;
    uint32_t worker_bytes;
    // Not 0 for an int16 gemm whose sums could overflow 32 bits. They cannot if the magnitudes in
    // each window add up to at most this, as is usual. Otherwise a tile multiplies the input's high
    // bytes and low bytes separately, and the second half of `holding_bytes` gets the high sums.
    int32_t row_limit;
    uint8_t type;
    uint8_t winograd_block;  // 2 or 4 with Winograd's method, and otherwise 0.
    uint8_t byte_zero_point; // The zero point of the weights in byte panels.
    bool uses_wide_kernels;
    bool has_wide_sums;   // The same as in midge_weighted_integer.
    bool is_out_of_order; // `placement` differs from the order in which results are computed.
    bool is_parallel;
    bool is_in_strips; // Set for midge_step_depthwise_3x3_q8.
} midge_tiled_params;

extern const midge_step_kind midge_step_gemm_f32;
extern const midge_step_kind midge_step_gemm_q8;  // For all the integer types.
extern const midge_step_kind midge_step_gemv_f32; // Like gemm, for a single row with a single run.
extern const midge_step_kind midge_step_gemv_q8;
extern const midge_step_kind midge_step_depthwise_f32;
extern const midge_step_kind midge_step_depthwise_q8;

// For 8-bit outputs, a 3x3 window without dilation, and the same stride of 1 or 2 along both axes.
extern const midge_step_kind midge_step_depthwise_3x3_q8;

// Tiles must start at multiples of `winograd_block`. Integers need an even number of input
// channels.
extern const midge_step_kind midge_step_winograd_f32;
extern const midge_step_kind midge_step_winograd_q8; // Hybrid too.

static inline size_t midge_input_bytes(const midge_tiled_params *params) {
    return params->type == MIDGE_TILED_F32 ? sizeof(float)
                                           : 1 + (size_t)(params->type == MIDGE_TILED_Q16);
}

// The size of one result as the kernels write it. For int16 layers, that is a 32-bit sum.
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

// How gemm reads the input under a window. Taps that are adjacent in memory form one *run*.
typedef struct midge_runs {
    uint32_t count;
    uint32_t taps; // This and the fields below measure one run.
    uint32_t elements;
    uint32_t words;
} midge_runs;

midge_runs midge_runs_of(const midge_convolution *shape, const midge_product_kernels *products);

// Depthwise packs vertically adjacent taps into one word. This is the number of words for one
// column of the window: 2 for three taps with two elements in a word.
static inline uint32_t midge_tap_layers(const midge_window *window,
                                        const midge_product_kernels *products) {
    return (uint32_t)midge_divide_up((size_t)window->y.taps, products->depth);
}

// The number of words that hold all the taps of one channel.
static inline uint32_t midge_depthwise_words(const midge_window *window,
                                             const midge_product_kernels *products) {
    return midge_tap_layers(window, products) * (uint32_t)window->x.taps;
}

// The scratch bytes that one thread needs for the tile size in `params`, apart from
// `holding_bytes`. The result is a double so that it cannot overflow, and is exact below 2^53.
double midge_gemm_scratch_bytes(const midge_tiled_params *params,
                                const midge_product_kernels *products);
double midge_winograd_scratch_bytes(const midge_tiled_params *params,
                                    const midge_product_kernels *products);
double midge_depthwise_scratch_bytes(const midge_tiled_params *params,
                                     const midge_product_kernels *products);
double midge_depthwise_3x3_scratch_bytes(const midge_tiled_params *params,
                                         const midge_product_kernels *products);

#endif
