// The kernels of layers, for microcontrollers. They read weights in the file's layout, so they need
// no RAM for packing. A build has one set of kernels (portable, DSP or Helium), and the same plan
// runs on any set. A file whose name starts with a set's name belongs to that set alone.
//
// Activations are int8 ("q8"), int16 ("q16") or float32. Weights are int8, or float32 for float32.

#ifndef MIDGE_KERNELS_MCU_KERNELS_H
#define MIDGE_KERNELS_MCU_KERNELS_H

#include "numeric/element.h"
#include "numeric/fixed_point.h"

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

// How the sums of an int16 or float32 layer become outputs. The int8 kernels only saturate, and
// their caller applies any narrower activation range.
typedef union midge_mcu_format {
    midge_range f32;
    struct {
        int16_t min;
        int16_t max;
        // If set, biases are int64 and sums go through midge_rescale_wide. Otherwise biases are
        // int32 and sums go through midge_rescale_sum.
        bool is_wide;
    } q16;
} midge_mcu_format;

typedef struct midge_mcu_weights {
    const void *values; // Their zero point is 0.
    const void *bias;   // May be NULL only for midge_mcu_multiply_vector_q8.
    const int32_t *mantissas;
    const int8_t *exponents;
    uint32_t depth; // For a matrix, the length of each channel's row of weights.
    uint32_t channels;
    int32_t input_zero_point;
    int32_t output_zero_point;
    const midge_mcu_format *format; // Not for int8.
    bool shares_multiplier;         // All channels use the first. Only for one pixel at a time.
} midge_mcu_weights;

// A sum of this many products of an int16 and an int8 fits 32 bits. It is a multiple of 16.
enum { MIDGE_MCU_MOST_Q16_TERMS = 496 };

// Tiles: several pixels times a matrix of [channel, depth] ----------------------------------------

// A *tile* holds the inputs of several pixels, in a layout that suits the kernels. Each weight is
// then read from flash only once for all of those pixels.
enum { MIDGE_MCU_TILE_PIXELS = 4 };

// The size is the same for every set of kernels, so that a plan runs on any of them.
static inline size_t midge_mcu_tile_bytes(size_t depth, size_t element_size) {
    const size_t padded = midge_round_up(MIDGE_MAX(depth, 8), element_size == 2 ? 8 : 4);
    return MIDGE_MCU_TILE_PIXELS * padded * MIDGE_MAX(element_size, sizeof(int16_t));
}

typedef void midge_mcu_tile_loader(const midge_mcu_weights *weights, void *tile, uint32_t pixel,
                                   const void *input);
midge_mcu_tile_loader midge_mcu_load_tile_q8, midge_mcu_load_tile_q16, midge_mcu_load_tile_f32;

// Computes all output channels for the tile's first `pixels` pixels. The caller must fill the rest
// of the tile with copies of the last of them.
typedef void midge_mcu_tile_product(const midge_mcu_weights *weights, const void *tile,
                                    uint32_t pixels, void *output);
midge_mcu_tile_product midge_mcu_multiply_tile_q8, midge_mcu_multiply_tile_q16,
    midge_mcu_multiply_tile_f32;

// Sets one sum for each pixel of an int16 tile, from `count` weights, which are at most
// MIDGE_MCU_MOST_Q16_TERMS. `tile` may be advanced by a multiple of 16 inputs of each pixel.
void midge_mcu_sum_tile_q16(const int8_t *row, uint32_t count, const int16_t *tile, int32_t *sums);

// Vectors: one pixel times a matrix ---------------------------------------------------------------

typedef void midge_mcu_vector_product(const midge_mcu_weights *weights, const void *input,
                                      void *output);
midge_mcu_vector_product midge_mcu_multiply_vector_q8, midge_mcu_multiply_vector_q16,
    midge_mcu_multiply_vector_f32;

typedef struct midge_mcu_matrix {
    const int8_t *values;
    uint32_t rows; // This and `columns` are at least 1.
    uint32_t columns;
    uint32_t stride; // From one row to the next.
} midge_mcu_matrix;

// These set `sums` to start + matrix * (vector - zero_point), modulo 2^32. `start` may be `sums`,
// or NULL for zeros.
void midge_mcu_sum_rows_q8(const midge_mcu_matrix *matrix, const int8_t *vector, int32_t zero_point,
                           const int32_t *start, int32_t *sums);
void midge_mcu_sum_rows_q16(const midge_mcu_matrix *matrix, const int16_t *vector,
                            const int32_t *start, int32_t *sums);

// Like midge_mcu_sum_rows_q8, but each row has a vector of its own, with the matrix's stride.
void midge_mcu_sum_row_pairs(const midge_mcu_matrix *matrix, const int8_t *vectors,
                             int32_t zero_point, const int32_t *start, int32_t *sums);

// `count` is at least 1.
int64_t midge_mcu_dot_q16(const int16_t *a, const int16_t *b, size_t count);

// How many sums a kernel keeps on the stack at a time, if they have 32 bits and if they have 64.
enum { MIDGE_MCU_BLOCK = 24, MIDGE_MCU_Q16_BLOCK = 8 };

// The rows of int8 weights from `first` on, but no more than `most`.
static inline midge_mcu_matrix midge_mcu_block_of(const midge_mcu_weights *weights, uint32_t first,
                                                  uint32_t most) {
    return (midge_mcu_matrix){(const int8_t *)weights->values + (size_t)first * weights->depth,
                              MIDGE_MIN(weights->channels - first, most), weights->depth,
                              weights->depth};
}

// Sets `sums` to matrix * vector, for any number of columns and at most MIDGE_MCU_Q16_BLOCK rows.
void midge_mcu_sum_long_rows_q16(midge_mcu_matrix matrix, const int16_t *vector, int64_t *sums);

// Turns the sums of `count` channels from `first` on, which include the bias, into outputs.
void midge_mcu_finish_q8(const midge_mcu_weights *weights, uint32_t first, uint32_t count,
                         const int32_t *sums, int8_t *output);

// Windows, for the channels of one output pixel ---------------------------------------------------

// One position in a window, or one row of positions. It holds the offsets at which its channels
// start in the input and in a whole window of inputs, in bytes.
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
    uint32_t columns;  // How many adjacent pixels each tap covers. 1 for a depthwise convolution.
    uint32_t channels; // The bytes of one pixel.
} midge_mcu_patch;

// Copies the patch to its place in `window`, a whole window laid out as [y, x, channel].
void midge_mcu_gather(const midge_mcu_patch *patch, int8_t *window);

// Weights are [y, x, channel]. With int16, there are at most MIDGE_MCU_MOST_Q16_TERMS taps.
typedef void midge_mcu_window_product(const midge_mcu_weights *weights,
                                      const midge_mcu_patch *patch, void *output);
midge_mcu_window_product midge_mcu_depthwise_q8, midge_mcu_depthwise_q16, midge_mcu_depthwise_f32;

// The sums of midge_mcu_depthwise_q16, without the bias, for `count` channels from `first` on.
void midge_mcu_sum_taps_q16(const int8_t *values, const midge_mcu_patch *patch, uint32_t first,
                            uint32_t count, int32_t *sums);

// For int8.
void midge_mcu_max_pool(const midge_mcu_patch *patch, int8_t *output);
void midge_mcu_average_pool(const midge_mcu_patch *patch, int8_t *output);

#endif
