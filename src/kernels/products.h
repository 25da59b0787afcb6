// The kernels that sum products: matrix multiplication (gemm) and depthwise convolution.
//
// They work on 32-bit *words*. A word is one float, or the two or four integers (its *elements*)
// that one lane of a dot-product instruction takes. Converting inputs to words is called *staging*.
// Weights are packed in *panels*, each of which holds several output channels:
//
//     | bias | rescaler (integers only) | word 0 of each channel | word 1 of each channel | ...
//
// The *rescaler* holds the channels' requantisation multipliers, in the instruction set's own form.
// A panel is `panel_vectors` vectors wide. The last panel may be narrower, and is padded with zeros
// to whole vectors. If gemm takes several words at a step, each channel's words for one step are
// adjacent.
//
// A *byte panel* is a panel for kernels with 16-bit elements, whose weights still take a byte each.
// Each of its words holds four consecutive weights of a channel, and so serves two words of input.
// The bytes are unsigned, and have a zero point.

#ifndef MIDGE_KERNELS_PRODUCTS_H
#define MIDGE_KERNELS_PRODUCTS_H

#include "numeric/element.h"
#include "numeric/fixed_point.h"
#include "numeric/hybrid.h"

enum {
    MIDGE_WORD_BYTES = 4,
    MIDGE_MAX_LANES = 16,    // Words in the widest vector.
    MIDGE_MAX_FEW_ROWS = 12, // gemm_bytes needs no scratch memory for this many rows.
};

// How integer accumulators become outputs. The first three give 8-bit outputs. Each of those is
// slower than the one before it, but handles more cases, and GENERAL handles any multipliers.
typedef enum midge_rescaling {
    MIDGE_RESCALE_RECTIFIED, // All multipliers are below a half, and negative results are clamped.
    MIDGE_RESCALE_SIGNED,    // All multipliers are below a half.
    MIDGE_RESCALE_GENERAL,
    MIDGE_RESCALE_HYBRID, // To floats, using the scale and zero point of each input row.
    MIDGE_RESCALE_NONE,   // The outputs are the 32-bit accumulators.
} midge_rescaling;

// A hybrid panel holds these three vectors where an 8-bit panel holds a rescaler.
enum { MIDGE_HYBRID_WEIGHT_SUMS, MIDGE_HYBRID_SCALES, MIDGE_HYBRID_BIASES };

// What a kernel does to its accumulators before it stores them.
typedef struct midge_epilogue {
    midge_range range; // The clamp for float outputs.
    midge_q8 format;   // The zero point and clamp for 8-bit outputs.
    int32_t rescaling;
} midge_epilogue;

// output[row][column] = bias[column] + the dot product of an input row and a column of weights.
// A row need not be contiguous. It is made of `runs` contiguous pieces, such as the three lines of
// pixels under a 3x3 window.
typedef struct midge_gemm {
    const uint8_t *input;
    const uint32_t *row_offsets; // From `input` to each row. Offsets and strides are in bytes.
    const uint32_t *run_offsets; // From the start of a row to each of its runs.
    uint32_t rows;
    uint32_t runs;
    uint32_t run_words; // The length of a run: a multiple of step_words.
    uint32_t columns;
    const int32_t *row_terms; // Integers only: a number to add to each row's sums, or NULL.
    const midge_row_format *row_formats; // Hybrid only.
    const uint8_t *weights;
    uint8_t *output;
    size_t output_stride;
    midge_epilogue epilogue;
} midge_gemm;

// A *tap* is one position in a convolution's window.
typedef struct midge_tap {
    const uint8_t *input;
    size_t word; // The index of this tap's word among each channel's weights.
} midge_tap;

// output[pixel][channel] = bias[channel] + the sum over taps of input word times weight word.
// Panels are one vector wide. Integer inputs must be readable up to a whole vector of channels.
typedef struct midge_depthwise {
    const midge_tap *taps;
    size_t input_offset; // From each tap's `input` to the first channel of the first pixel.
    uint32_t tap_count;
    // Words of weights per channel. `taps` may leave out the taps that fall on padding.
    uint32_t words;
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
    uint8_t step_words;   // How many words gemm takes from each row at a time.
    uint8_t header_words; // Words of bias and rescaler per channel, before a panel's weights.
    const struct midge_many_rows_kernels *many_rows; // See many_rows.h. It may be NULL.
} midge_product_kernels;

struct midge_compressed_product; // See compressed.h.
struct midge_depthwise_row;      // See windows.h.

typedef struct midge_f32_kernels {
    midge_product_kernels products;
    const struct midge_winograd_kernels *winograd; // See winograd.h.
    void (*multiply_weight_only)(const struct midge_compressed_product *job);
    void (*depthwise_row)(const struct midge_depthwise_row *job);
} midge_f32_kernels;

// The integer kernels. A word holds four bytes or two 16-bit integers. Weights are always signed,
// and so are 16-bit inputs.
typedef struct midge_q8_kernels {
    midge_product_kernels products;

    // Like products.gemm, but on byte panels and without row_terms. `scratch` has room for one
    // panel of 16-bit weights, with an even number of words. It is NULL in kernels that multiply
    // bytes.
    void (*gemm_bytes)(const midge_gemm *job, uint8_t zero_point, uint8_t *scratch);

    // Writes the rescaler for one vector of channels: header_words - 1 vectors.
    void (*pack_rescaler)(const midge_multiplier *multipliers, uint8_t *rescaler);

    // Stages bytes: XORs each with `flip`, and zero-extends it to the size of an element.
    void (*stage)(const uint8_t *input, size_t count, uint8_t flip, uint8_t *elements);

    // Stages `depth` rows together, so that word i holds byte i of each row.
    void (*interleave)(const uint8_t *const *rows, size_t count, uint8_t flip, uint8_t *words);

    // Sets terms[row] to `factor` times the sum of the row's elements, counting the first
    // `run_elements` of each run. This corrects for the zero point of 8-bit weights. It is NULL in
    // kernels with 16-bit elements, which have room to subtract the zero point from each weight.
    void (*sum_rows)(const midge_gemm *job, uint32_t run_elements, int32_t factor, int32_t *terms);

    // The hybrid and integer products on compressed weights. It is NULL in a table that serves only
    // as q8_wide.
    void (*multiply_low_bit)(const struct midge_compressed_product *job);
    bool has_signed_low_bit_inputs;

    bool has_signed_inputs; // Whether the bytes in a word of input are int8, and not uint8.

    const struct midge_window_kernels *windows; // See windows.h.
} midge_q8_kernels;

#endif
