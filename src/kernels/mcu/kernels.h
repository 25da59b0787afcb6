// The int8 kernels for microcontrollers. They read weights as the file has them, so they need no
// RAM for packed ones. A build has one set of them, and the same plan runs on any set.
//
// Results are saturated to int8. A narrower activation is left to the caller.

#ifndef MIDGE_KERNELS_MCU_KERNELS_H
#define MIDGE_KERNELS_MCU_KERNELS_H

#include "numeric/add_q8.h"

#define MIDGE_MCU_PORTABLE 1
#define MIDGE_MCU_DSP 2    // Cortex-M4, M7 and M33.
#define MIDGE_MCU_HELIUM 3 // Cortex-M55 and M85.

#if defined(__GNUC__) && defined(__ARM_FEATURE_MVE)
#define MIDGE_MCU_BEST MIDGE_MCU_HELIUM
#elif defined(__GNUC__) && defined(__ARM_FEATURE_SIMD32) && defined(__thumb2__) &&                 \
    __ARM_ARCH_PROFILE == 'M'
#define MIDGE_MCU_BEST MIDGE_MCU_DSP
#else
#define MIDGE_MCU_BEST MIDGE_MCU_PORTABLE
#endif

#ifndef MIDGE_MCU_KERNELS
#define MIDGE_MCU_KERNELS MIDGE_MCU_BEST
#elif MIDGE_MCU_KERNELS > MIDGE_MCU_BEST
#error "These kernels need GCC or Clang, and the -mcpu and -mfloat-abi of their target"
#endif

typedef struct midge_mcu_weights {
    const int8_t *values; // Their zero point is 0.
    const int32_t *bias;  // May be NULL only for midge_mcu_multiply_vector.
    const int32_t *mantissas;
    const int8_t *exponents;
    uint32_t depth; // Of a matrix: the length of a row.
    uint32_t channels;
    int32_t input_zero_point;
    int32_t output_zero_point;
} midge_mcu_weights;

// Matrices, as [channel, depth] -------------------------------------------------------------------

// A tile holds the inputs of several pixels, in the form that the kernels like, so that each weight
// comes from flash once for all of them.
enum { MIDGE_MCU_TILE_PIXELS = 4 };

// It is the same for every set of kernels.
static inline size_t midge_mcu_tile_bytes(size_t depth) {
    return MIDGE_MCU_TILE_PIXELS * midge_round_up(MIDGE_MAX(depth, 8), 4) * sizeof(int16_t);
}

void midge_mcu_load_tile(const midge_mcu_weights *weights, void *tile, uint32_t pixel,
                         const int8_t *input);

// Writes the channels of the tile's first `pixels`. Any others are copies of the last of those.
void midge_mcu_multiply_tile(const midge_mcu_weights *weights, const void *tile, uint32_t pixels,
                             int8_t *output);

// For one pixel. Unless `is_per_channel`, the first multiplier serves all.
void midge_mcu_multiply_vector(const midge_mcu_weights *weights, bool is_per_channel,
                               const int8_t *input, int8_t *output);

// Windows, for the channels of one output pixel ---------------------------------------------------

// A place in a window, or a row of them: where its channels start in the input, and in the window.
typedef struct midge_mcu_tap {
    uint32_t input;
    uint32_t weights;
} midge_mcu_tap;

// The part of a window that falls on the input.
typedef struct midge_mcu_patch {
    const int8_t *input;
    uint32_t first_weight; // Taps count from here, so only the first has an offset of 0.
    const midge_mcu_tap *taps;
    uint32_t tap_count;
    uint32_t columns; // The pixels that each tap stands for. 1 for midge_mcu_depthwise.
    uint32_t channels;
} midge_mcu_patch;

// Copies it to its place in a whole window, as [y, x, channel].
void midge_mcu_gather(const midge_mcu_patch *patch, int8_t *window);

void midge_mcu_depthwise(const midge_mcu_weights *weights, const midge_mcu_patch *patch,
                         int8_t *output);
void midge_mcu_max_pool(const midge_mcu_patch *patch, int8_t *output);
void midge_mcu_average_pool(const midge_mcu_patch *patch, int8_t *output);

// Arrays ------------------------------------------------------------------------------------------

// The output may be either input.
void midge_mcu_add(const midge_binary_q8 *numbers, const int8_t *a, const int8_t *b, size_t count,
                   int8_t *output);

#endif
