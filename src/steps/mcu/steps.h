// The steps of the back end for microcontrollers. All their tensors are int8.

#ifndef MIDGE_STEPS_MCU_STEPS_H
#define MIDGE_STEPS_MCU_STEPS_H

#include "numeric/add_q8.h"
#include "steps/nn/window.h"
#include "steps/step.h"

typedef struct midge_mcu_numbers {
    int8_t input_zero_point;
    int8_t output_zero_point;
    int8_t min;
    int8_t max;
} midge_mcu_numbers;

// Kernels only saturate, since the range of most activations is that of the type.
static inline void midge_mcu_clamp(int8_t *values, size_t count, int32_t min, int32_t max) {
    for (size_t i = 0; (min > INT8_MIN || max < INT8_MAX) && i < count; i++)
        values[i] = (int8_t)midge_clamp(values[i], min, max);
}

enum {
    MIDGE_MCU_INPUT,
    MIDGE_MCU_OUTPUT,
    MIDGE_MCU_SCRATCH,
    // Pools lack the rest.
    MIDGE_MCU_WEIGHTS,
    MIDGE_MCU_BIAS,        // A vector may omit it.
    MIDGE_MCU_MULTIPLIERS, // Their int32 mantissas, and then their int8 exponents.
    MIDGE_MCU_OPERANDS,
};

// Layers: steps that slide a window ---------------------------------------------------------------

typedef struct midge_mcu_layer {
    midge_window window;
    int32_t input_channels;
    int32_t output_channels;
    // The rows that each tensor's memory holds, through all batches. Row r is at r modulo that.
    int32_t input_rows;
    int32_t output_rows;
    // The output may overlap the input. If it starts at least this many bytes before, pixels go
    // from first to last. Otherwise they go from last to first.
    int32_t lead;
    midge_mcu_numbers numbers;
} midge_mcu_layer;

// Weights are [output, y, x, input], with a multiplier for each output. The scratch is these taps,
// a tile, and unless the window is one pixel, the inputs of one output pixel.
extern const midge_step_kind midge_step_mcu_convolution;

static inline size_t midge_mcu_convolution_taps(const midge_window *window) {
    return (size_t)window->y.taps * (window->x.dilation == 1 ? 1 : (size_t)window->x.taps);
}

// Weights are [y, x, channel], with a multiplier for each. The scratch is a tap for each y and x.
extern const midge_step_kind midge_step_mcu_depthwise;

// The scratch is a tap for each y.
extern const midge_step_kind midge_step_mcu_max_pool;
extern const midge_step_kind midge_step_mcu_average_pool;

enum { MIDGE_MCU_MOST_ROLLED = 16 };

typedef struct midge_mcu_roll {
    uint32_t block_steps; // At most MIDGE_MCU_MOST_ROLLED.
} midge_mcu_roll;

// Its block is layers of one image, of which each reads the one before. It runs them a row at a
// time, so the tensors between them need only as many rows as a window spans. No operands.
extern const midge_step_kind midge_step_mcu_roll;

// The rest ----------------------------------------------------------------------------------------

typedef struct midge_mcu_vector {
    int32_t inputs;
    int32_t outputs;
    int32_t multiplier_count; // 1, or one for each output.
    midge_mcu_numbers numbers;
} midge_mcu_vector;

// A fully connected layer of one row. It has no scratch.
extern const midge_step_kind midge_step_mcu_vector;

typedef struct midge_mcu_addition {
    int32_t count;
    midge_binary_q8 numbers;
} midge_mcu_addition;

// Operands: two inputs of one shape, and the output, which may be either.
extern const midge_step_kind midge_step_mcu_add;

#endif
