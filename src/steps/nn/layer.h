// The geometry of a layer: which inputs and weights are multiplied and summed for each output.
// Convolutions of every kind and matrix products are all layers, and so share their arithmetic.

#ifndef MIDGE_STEPS_NN_LAYER_H
#define MIDGE_STEPS_NN_LAYER_H

#include "steps/loop.h"
#include "steps/nn/window.h"
#include "steps/step.h"

// The arrays that a layer's strides refer to. Strides are in elements.
enum {
    MIDGE_LAYER_INPUT,
    MIDGE_LAYER_WEIGHTS,
    MIDGE_LAYER_ROW, // Not an array: its offset is the number of the input's row or image.
};

typedef struct midge_layer_axis {
    midge_window_axis window;
    int32_t input_stride;
    int32_t tap_stride;
} midge_layer_axis;

// The output's layout is [rows, pixels, groups, channels].
typedef struct midge_layer {
    midge_axis depth; // The input channels that are summed at each tap (kernel position).
    midge_axis channels;
    midge_axis groups;
    int32_t blocks; // Blockwise weights have this many blocks of `depth`, each with its own scale.
    int32_t input_rows;
    int16_t is_transposed;
    int16_t window_rank;
    midge_layer_axis axes[3]; // Innermost first.
    midge_loop rows;
} midge_layer;

// The sum for one output.
typedef struct midge_sum {
    const midge_loop *terms;
    ptrdiff_t input; // `input` and `weights` are the offsets of the first term.
    ptrdiff_t weights;
    ptrdiff_t row;
    int32_t channel;
    size_t output;
} midge_sum;

typedef void midge_sum_visitor(const void *argument, const midge_sum *sum);

void midge_visit_sums(const midge_call *call, const midge_layer *layer, midge_sum_visitor *visit,
                      const void *argument);

#endif
