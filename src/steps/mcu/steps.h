// The steps of the back end for microcontrollers. Their tensors are int8 unless their names say
// otherwise.

#ifndef MIDGE_STEPS_MCU_STEPS_H
#define MIDGE_STEPS_MCU_STEPS_H

#include "kernels/mcu/kernels.h"
#include "numeric/add_q8.h"
#include "steps/nn/window.h"
#include "steps/step.h"

typedef struct midge_mcu_numbers {
    int8_t input_zero_point;
    int8_t output_zero_point;
    int8_t min;
    int8_t max;
} midge_mcu_numbers;

// Applies an activation's range. The kernels only saturate to int8, which for most layers is
// enough.
static inline void midge_mcu_clamp(int8_t *values, size_t count, int32_t min, int32_t max) {
    for (size_t i = 0; (min > INT8_MIN || max < INT8_MAX) && i < count; i++)
        values[i] = (int8_t)midge_clamp(values[i], min, max);
}

enum {
    MIDGE_MCU_INPUT,
    MIDGE_MCU_OUTPUT,
    MIDGE_MCU_SCRATCH,
    // Pools do not have the operands below.
    MIDGE_MCU_WEIGHTS,
    MIDGE_MCU_BIAS,        // Optional for midge_step_mcu_vector.
    MIDGE_MCU_MULTIPLIERS, // All the int32 mantissas, and then all the int8 exponents. Not for
                           // floats.
    MIDGE_MCU_OPERANDS,
};

// Layers: steps that slide a window ---------------------------------------------------------------

typedef struct midge_mcu_layer {
    midge_window window;
    int32_t input_channels; // These two count the bytes of a pixel.
    int32_t output_channels;
    // How many rows each tensor's buffer holds, across all batches. Row r is stored at r modulo
    // this number, so a buffer with fewer rows than its tensor is a ring buffer.
    int32_t input_rows;
    int32_t output_rows;
    // The output may overlap the input. If the output starts at least this many bytes before the
    // input, pixels are computed from first to last. Otherwise they go from last to first.
    int32_t lead;
    midge_mcu_numbers numbers;
} midge_mcu_layer;

// A layer of int16 or float32. Its `layer.numbers` have zero points of 0 and the range of int8.
typedef struct midge_mcu_wide_layer {
    midge_mcu_layer layer;
    midge_mcu_format format;
} midge_mcu_wide_layer;

// Weights are [output, y, x, input], with a multiplier for each output channel. The scratch holds
// midge_mcu_convolution_taps taps, then a tile, and then one window of inputs, unless that is 1x1.
extern const midge_step_kind midge_step_mcu_convolution;
extern const midge_step_kind midge_step_mcu_convolution_q16;
extern const midge_step_kind midge_step_mcu_convolution_f32;
// Its bias already corrects for the input's zero point.
extern const midge_step_kind midge_step_mcu_convolution_folded;

static inline size_t midge_mcu_convolution_taps(const midge_window *window) {
    return (size_t)window->y.taps * (window->x.dilation == 1 ? 1 : (size_t)window->x.taps);
}

// Weights are [y, x, channel], with a multiplier for each channel. The scratch holds a
// midge_mcu_tap for each position in the window.
extern const midge_step_kind midge_step_mcu_depthwise;
extern const midge_step_kind midge_step_mcu_depthwise_q16;
extern const midge_step_kind midge_step_mcu_depthwise_f32;

// The scratch holds a midge_mcu_tap for each row of the window.
extern const midge_step_kind midge_step_mcu_max_pool;
extern const midge_step_kind midge_step_mcu_average_pool;

enum { MIDGE_MCU_MOST_ROLLED = 16 };

typedef struct midge_mcu_roll {
    uint32_t block_steps; // They make at most MIDGE_MCU_MOST_ROLLED layers.
} midge_mcu_roll;

// *Rolls* consecutive layers: it runs them interleaved, one row at a time. A tensor between two
// layers then needs only the rows that have yet to be read. The layers are this step's block, and
// their batch size is 1. The step has no operands.
extern const midge_step_kind midge_step_mcu_roll;

// The rest ----------------------------------------------------------------------------------------

typedef struct midge_mcu_vector {
    int32_t inputs;
    int32_t outputs;
    int32_t multiplier_count; // 1, or one for each output.
    midge_mcu_numbers numbers;
} midge_mcu_vector;

typedef struct midge_mcu_wide_vector {
    midge_mcu_vector vector;
    midge_mcu_format format;
} midge_mcu_wide_vector;

// A fully connected layer of one row. It has no scratch.
extern const midge_step_kind midge_step_mcu_vector;
extern const midge_step_kind midge_step_mcu_vector_q16;
extern const midge_step_kind midge_step_mcu_vector_f32;

typedef struct midge_mcu_addition {
    int32_t count;
    midge_binary_q8 numbers;
} midge_mcu_addition;

// Operands: two inputs of the same shape, and the output, which may overwrite either input.
extern const midge_step_kind midge_step_mcu_add;

#endif
