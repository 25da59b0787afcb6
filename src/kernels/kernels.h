// The inner loops of the "cpu" back end, and the table that holds them for each instruction set.
//
// Each is written once, in generic/, over the vector.h that each instruction set's folder supplies.
// None reads or writes outside the arrays that it is given, and none needs them aligned beyond
// their elements.
//
// Kernels that sum products work on 32-bit *words*: one float, or the two or four integers that one
// lane of a dot-product instruction takes. Their weights are packed in *panels* of output channels:
//
//     | bias | rescaler (integers only) | word 0 of each channel | word 1 of each channel | ...
//
// A panel is `panel_vectors` vectors wide. The last may have fewer, and is padded with zeros.

#ifndef MIDGE_KERNELS_KERNELS_H
#define MIDGE_KERNELS_KERNELS_H

#include "base/add_q8.h"

enum {
    MIDGE_WORD_BYTES = 4,
    MIDGE_MAX_LANES = 16, // Words in the widest vector.
};

// How much of the exact rescaling some multipliers need. Each level serves those before it.
typedef enum midge_rescaling {
    MIDGE_RESCALE_RECTIFIED, // All are below a half, and negative results are clamped away.
    MIDGE_RESCALE_SIGNED,    // All are below a half.
    MIDGE_RESCALE_GENERAL,
} midge_rescaling;

// How sums become outputs.
typedef union midge_epilogue {
    midge_range f32;
    struct {
        midge_q8 format;
        int32_t rescaling;
    } q8;
} midge_epilogue;

// output[row][column] = bias[column] + the sum over a row's words of input times weight. A row's
// words lie in `runs` runs, as the pixels under a convolution's window do.
typedef struct midge_gemm {
    const uint8_t *input;
    const uint32_t *row_offsets; // In bytes, as are all offsets and strides.
    const uint32_t *run_offsets; // From the start of a row.
    uint32_t rows;
    uint32_t runs;
    uint32_t run_words;
    uint32_t columns;
    const int32_t *row_terms; // For integers, something to add to each row's sums. May be NULL.
    const uint8_t *weights;
    uint8_t *output;
    size_t output_stride;
    midge_epilogue epilogue;
} midge_gemm;

// output[pixel][channel] = bias[channel] + the sum over taps of input word times weight word.
// Panels are one vector wide, and the input has room to read whole vectors.
typedef struct midge_depthwise {
    const uint8_t *const *taps;
    size_t input_offset; // From each tap to its word for the first channel of the first pixel.
    uint32_t tap_count;
    uint32_t pixels;
    uint32_t channels;
    size_t input_stride;
    const uint8_t *weights;
    uint8_t *output;
    size_t output_stride;
    midge_epilogue epilogue;
} midge_depthwise;

// The kernels that sum products, for one type.
typedef struct midge_product_kernels {
    void (*gemm)(const midge_gemm *job);
    void (*depthwise)(const midge_depthwise *job);
    const char *gemm_name;
    const char *depthwise_name;
    uint8_t lanes;
    uint8_t panel_vectors;
    uint8_t tile_rows;    // gemm is fastest on a multiple of this.
    uint8_t depth;        // Elements in a word.
    uint8_t header_words; // For each channel of a panel, before its weights.
} midge_product_kernels;

typedef struct midge_f32_kernels {
    midge_product_kernels products;
    void (*add)(const float *a, const float *b, float *output, size_t count, midge_range range);
    const char *add_name;
} midge_f32_kernels;

// In a word, inputs are unsigned bytes or 16-bit integers from 0 to 255, and weights are signed.
typedef struct midge_q8_kernels {
    midge_product_kernels products;

    // Writes the rescaler for one vector of channels: header_words - 1 vectors.
    void (*pack_rescaler)(const midge_multiplier *multipliers, uint8_t *rescaler);

    // Flips bytes to unsigned, and widens them to the elements of words.
    void (*stage)(const uint8_t *input, size_t count, uint8_t flip, uint8_t *elements);

    // The same, but word i is made of byte i of each of `depth` rows.
    void (*interleave)(const uint8_t *const *rows, size_t count, uint8_t flip, uint8_t *words);

    // Gives `factor` times the sum of each row's elements, taking `run_elements` from each run. It
    // is how byte weights make up for their zero point, and is NULL where weights are wider.
    void (*sum_rows)(const midge_gemm *job, uint32_t run_elements, int32_t factor, int32_t *terms);

    void (*add)(const uint8_t *a, const uint8_t *b, uint8_t *output, size_t count,
                const midge_binary_q8 *numbers);
    const char *add_name;
} midge_q8_kernels;

typedef struct midge_kernels {
    const char *name;
    uint32_t features; // The MIDGE_CPU_* that it needs.
    const midge_f32_kernels *f32;
    const midge_q8_kernels *q8;
    const midge_q8_kernels *q8_wide; // With 16-bit elements. It may be the same as q8.
} midge_kernels;

// Every table that this build has, from the best down to "portable", and then NULL.
extern const midge_kernels *const midge_kernel_tables[];

const midge_kernels *midge_best_kernels(uint32_t features);

#endif
