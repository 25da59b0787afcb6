// The kernels for staging a tile of an image, and for the commonest windows of convolutions.
// products.h explains words and panels.

#ifndef MIDGE_KERNELS_WINDOWS_H
#define MIDGE_KERNELS_WINDOWS_H

#include "kernels/products.h"

// Rows of bytes to stage: each byte is XORed with `flip`, and zero-extended to an element.
typedef struct midge_staging {
    const uint8_t *from; // NULL stands for zeros, so that every element becomes `flip`.
    size_t from_stride;
    uint8_t *to;
    size_t to_stride;
    size_t rows;
    size_t count; // In each row.
    uint8_t flip;
} midge_staging;

// A 3x3 depthwise convolution with 8-bit outputs. It treats a row of pixels as one array, in which
// element i has the weights of column i % `columns`. It takes one vector of staged input, a
// *strip*, and follows it down all the rows, so that each input row is zipped into words only once.
//
// The panels are those of midge_depthwise, with two differences. A word holds taps that are side by
// side, and the columns of each strip are in the order of midge_zipped_column.
typedef struct midge_depthwise_3x3 {
    const uint8_t *input;  // Staged. It must be readable up to a whole strip past each row.
    size_t input_stride;   // From one row to the next.
    size_t tap_offsets[3]; // From the start of a row to the inputs of each tap.
    size_t stride;         // The window moves down by 1 or 2 rows.
    size_t rows;           // Of the output.
    size_t row_length;
    size_t columns; // A whole number of strips.
    const uint8_t *weights;
    uint8_t *output;
    size_t output_stride;
    midge_epilogue epilogue;
} midge_depthwise_3x3;

static inline size_t midge_strip_columns(const midge_product_kernels *products) {
    return (size_t)products->lanes * products->depth;
}

// Which column belongs at `position` in the panels. Zipping works within every 16 bytes of a
// strip, so each of the resulting vectors gets four columns from every 16 bytes.
static inline size_t midge_zipped_column(const midge_product_kernels *products, size_t position) {
    const uint32_t in_strip = (uint32_t)position % (uint32_t)midge_strip_columns(products);
    const uint32_t vector = in_strip / products->lanes, lane = in_strip % products->lanes;
    return position - in_strip + ((size_t)lane / 4 * products->depth + vector) * 4 + lane % 4;
}

// One output row of a float depthwise convolution whose window is 3 or 5 taps wide. Neighbouring
// outputs share the inputs that it loads. The weights are those of midge_depthwise.
//
// The middle tap of every window must fall inside the input row. Other taps that fall outside it
// are multiplied by 0.
typedef struct midge_depthwise_row {
    // For each row of the window that is not padding: its first pixel, and the word of its first
    // tap.
    const midge_tap *rows;
    size_t row_count;
    size_t taps;         // In a row of the window.
    size_t stride;       // The window moves by 1 or 2 pixels.
    size_t words;        // Of weights for each channel.
    size_t first_middle; // The input pixel under the middle of the first window.
    size_t input_pixels;
    size_t input_stride; // From one pixel to the next.
    size_t pixels;
    size_t channels;
    const uint8_t *weights;
    uint8_t *output;
    size_t output_stride;
    midge_range range;
} midge_depthwise_row;

// The integer kernels.
typedef struct midge_window_kernels {
    void (*stage_rows)(const midge_staging *job);
    void (*depthwise_3x3)(const midge_depthwise_3x3 *job);
    const char *depthwise_name;
    const struct midge_winograd_kernels *winograd; // NULL unless the elements have 16 bits.
} midge_window_kernels;

#endif
