// The int8 kernels for microcontrollers. They read weights in the file's layout, so they need no
// RAM for packing. A build has one set of kernels (portable, DSP or Helium), and the same plan runs
// on any set.
//
// Results are saturated to int8. The caller applies any narrower activation range.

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
    uint32_t depth; // For a matrix, the length of each channel's row of weights.
    uint32_t channels;
    int32_t input_zero_point;
    int32_t output_zero_point;
} midge_mcu_weights;

// Matrices, as [channel, depth] -------------------------------------------------------------------

// A *tile* holds the inputs of several pixels, in a layout that suits the kernels. Each weight is
// then read from flash only once for all of those pixels.
enum { MIDGE_MCU_TILE_PIXELS = 4 };

// The size is the same for every set of kernels, so that a plan runs on any of them.
static inline size_t midge_mcu_tile_bytes(size_t depth) {
    return MIDGE_MCU_TILE_PIXELS * midge_round_up(MIDGE_MAX(depth, 8), 4) * sizeof(int16_t);
}

void midge_mcu_load_tile(const midge_mcu_weights *weights, void *tile, uint32_t pixel,
                         const int8_t *input);

// Computes all output channels for the tile's first `pixels` pixels. The caller must fill the rest
// of the tile with copies of the last of them.
void midge_mcu_multiply_tile(const midge_mcu_weights *weights, const void *tile, uint32_t pixels,
                             int8_t *output);

// Computes one pixel. Unless `is_per_channel`, all channels use the first multiplier.
void midge_mcu_multiply_vector(const midge_mcu_weights *weights, bool is_per_channel,
                               const int8_t *input, int8_t *output);

// Windows, for the channels of one output pixel ---------------------------------------------------

// One position in a window, or one row of positions. It holds the offsets at which its channels
// start in the input and in the weights.
typedef struct midge_mcu_tap {
    uint32_t input;
    uint32_t weights;
} midge_mcu_tap;

// The part of a window that falls on the input.
typedef struct midge_mcu_patch {
    const int8_t *input;
    // The offset in the whole window that the taps' `weights` count from. Only the first tap has
    // `weights` equal to 0.
    uint32_t first_weight;
    const midge_mcu_tap *taps;
    uint32_t tap_count;
    uint32_t columns; // How many adjacent pixels each tap covers. 1 for midge_mcu_depthwise.
    uint32_t channels;
} midge_mcu_patch;

// Copies the patch to its place in `window`, a whole window laid out as [y, x, channel].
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
