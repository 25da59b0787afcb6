// The pooling kernels. Strides are in bytes.

#ifndef MIDGE_KERNELS_POOLS_H
#define MIDGE_KERNELS_POOLS_H

#include "numeric/element.h"

typedef enum midge_pool_function {
    MIDGE_POOL_AVERAGE_F32,
    MIDGE_POOL_L2_F32,
    MIDGE_POOL_MAX_F32,
    MIDGE_POOL_AVERAGE_Q16,
    MIDGE_POOL_MAX_Q16,
    MIDGE_POOL_AVERAGE_Q8,
    MIDGE_POOL_MAX_Q8,
    MIDGE_POOL_FUNCTIONS,
} midge_pool_function;

static inline size_t midge_pool_element_bytes(midge_pool_function function) {
    return function <= MIDGE_POOL_MAX_F32 ? 4 : function <= MIDGE_POOL_MAX_Q16 ? 2 : 1;
}

// Quantised averages divide in float32, which is exact enough for windows of up to this many taps.
enum { MIDGE_MOST_AVERAGED_Q8 = 1 << 15, MIDGE_MOST_AVERAGED_Q16 = 1 << 8 };

// output[pixel][channel] is the average or maximum over a window of `rows` by `columns` input
// pixels, called taps. The window has at least one tap.
typedef struct midge_pool {
    const uint8_t *input;
    const uint8_t *end; // A kernel may read anything from `input` up to here.
    size_t pixels;
    size_t pixel_stride;
    size_t rows;
    size_t row_stride;
    size_t columns;
    size_t column_stride;
    size_t pixel_bytes;
    uint8_t *output;
    midge_range range; // Each type clamps with its own one of these three.
    midge_q8 q8;
    midge_q16 q16;
} midge_pool;

#endif
