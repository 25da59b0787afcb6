// The kernels that sum products. They work on 32-bit *words*: one float, or the two or four
// integers that one lane of a dot-product instruction takes. Their weights are packed in *panels*
// of output channels:
//
//     | bias | rescaler (integers only) | word 0 of each channel | word 1 of each channel | ...
//
// A panel is `panel_vectors` vectors wide. The last may have fewer, and is padded with zeros. Where
// gemm takes several words at a step, each channel's words for that step lie together.

#ifndef MIDGE_KERNELS_PRODUCTS_H
#define MIDGE_KERNELS_PRODUCTS_H

#include "numeric/element.h"
#include "numeric/fixed_point.h"
#include "numeric/hybrid.h"

enum {
    MIDGE_WORD_BYTES = 4,
    MIDGE_MAX_LANES = 16, // Words in the widest vector.
};

// How integer sums become outputs. Of the first three, each serves those before it.
typedef enum midge_rescaling {
    MIDGE_RESCALE_RECTIFIED, // All multipliers are below a half, and negative results are clamped.
    MIDGE_RESCALE_SIGNED,    // All are below a half.
    MIDGE_RESCALE_GENERAL,
    MIDGE_RESCALE_HYBRID, // To floats, by the format of each row.
    MIDGE_RESCALE_NONE,   // The outputs are the sums.
} midge_rescaling;

// The vectors that a hybrid panel has in the place of each rescaler.
enum { MIDGE_HYBRID_WEIGHT_SUMS, MIDGE_HYBRID_SCALES, MIDGE_HYBRID_BIASES };

typedef struct midge_epilogue {
    midge_range range; // Of float outputs.
    midge_q8 format;   // Of 8-bit ones.
    int32_t rescaling;
} midge_epilogue;

// output[row][column] = bias[column] + the sum over a row's words of input times weight. A row's
// words lie in `runs` runs, as the pixels under a convolution's window do.
typedef struct midge_gemm {
    const uint8_t *input;
    const uint32_t *row_offsets; // In bytes, as are all offsets and strides.
    const uint32_t *run_offsets; // From the start of a row.
    uint32_t rows;
    uint32_t runs;
    uint32_t run_words; // A multiple of step_words.
    uint32_t columns;
    const int32_t *row_terms; // For integers, something to add to each row's sums. May be NULL.
    const midge_row_format *row_formats; // Hybrid only.
    const uint8_t *weights;
    uint8_t *output;
    size_t output_stride;
    midge_epilogue epilogue;
} midge_gemm;

typedef struct midge_tap {
    const uint8_t *input;
    size_t word; // Of each channel's weights.
} midge_tap;

// output[pixel][channel] = bias[channel] + the sum over taps of input word times weight word.
// Panels are one vector wide. Integer inputs have room to read whole vectors.
typedef struct midge_depthwise {
    const midge_tap *taps;
    size_t input_offset; // From each tap to its word for the first channel of the first pixel.
    uint32_t tap_count;
    uint32_t words; // That each channel has. Taps that fall on padding can be left out.
    uint32_t pixels;
    uint32_t channels;
    size_t input_stride;
    const midge_row_format *input_format; // Hybrid only.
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
    uint8_t step_words;   // That gemm takes from each row at a time.
    uint8_t header_words; // For each channel of a panel, before its weights.
} midge_product_kernels;

// Winograd's F(2, 3) makes a block of 2 by 2 outputs from a patch of 4 by 4 inputs. Both filter and
// patch are evaluated at 0, 1, -1 and infinity, so that each of the 16 *planes* needs only a matrix
// product. Each output is computed from its own 3 by 3 window alone. With larger blocks, the other
// inputs of the patch would enter it and cancel, which fails for large values and for NaN.
enum { MIDGE_WINOGRAD_BLOCK = 2, MIDGE_WINOGRAD_PATCH = 4, MIDGE_WINOGRAD_PLANES = 16 };

// A row of patches or blocks, with strides in floats.
typedef struct midge_winograd {
    const float *from;
    float *to;
    size_t channels;
    size_t width; // In output pixels. If it is odd, only half of the last block is stored.
    size_t pixel_stride;
    size_t row_stride;
    size_t plane_stride;
    size_t block_stride; // Within a plane.
    size_t height; // The rest concerns blocks only: the rows to store, and how to finish them.
    const float *bias;
    midge_range range;
} midge_winograd;

typedef struct midge_f32_kernels {
    midge_product_kernels products;
    void (*patches_to_planes)(const midge_winograd *job);
    void (*planes_to_blocks)(const midge_winograd *job);
    const char *winograd_name;
} midge_f32_kernels;

// A hybrid product with 4-bit weights, which have a scale for each *run* of inputs. A panel is four
// vectors wide, even if it is the last:
//
//     | bias | sum of the scaled weights | run 0: scale, word 0, word 1, ... | run 1: ...
//
// A word has eight weights. Those of its k-th word of input are the k-th nibbles of its elements,
// counted from the top, and they are multiplied as if the bits below them were 0.
enum { MIDGE_NIBBLE_VECTORS = 4, MIDGE_WORD_NIBBLES = 8, MIDGE_MAX_NIBBLE_RUN = 128 };

typedef struct midge_nibble_product {
    const uint8_t *input; // Staged.
    midge_row_format format;
    size_t runs;
    size_t run_words;
    const uint8_t *panel;
    size_t columns;
    float *output;
    midge_range range;
} midge_nibble_product;

// A word has four bytes or two 16-bit integers. Weights are signed, as are 16-bit inputs.
typedef struct midge_q8_kernels {
    midge_product_kernels products;

    // Writes the rescaler for one vector of channels: header_words - 1 vectors.
    void (*pack_rescaler)(const midge_multiplier *multipliers, uint8_t *rescaler);

    // Flips bytes, and widens them with zeros to the elements of words.
    void (*stage)(const uint8_t *input, size_t count, uint8_t flip, uint8_t *elements);

    // The same, but word i is made of byte i of each of `depth` rows.
    void (*interleave)(const uint8_t *const *rows, size_t count, uint8_t flip, uint8_t *words);

    // Gives `factor` times the sum of each row's elements, taking `run_elements` from each run. It
    // is how byte weights make up for their zero point, and is NULL where weights are wider.
    void (*sum_rows)(const midge_gemm *job, uint32_t run_elements, int32_t factor, int32_t *terms);

    void (*multiply_nibbles)(const midge_nibble_product *job);

    bool has_signed_inputs; // Whether the bytes in a word of input are int8, and not uint8.
} midge_q8_kernels;

#endif
