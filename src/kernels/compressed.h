// Matrix products on *compressed* weights, which stay at the width that the file gives them until
// they are in the cache or in registers. There are three kinds:
//
// - A hybrid product multiplies quantised rows by weights of 2 or 4 bits.
// - An integer product does the same for an int8 layer, and rescales its sums to int8.
// - A weight-only product multiplies floats by weights of 2, 4 or 8 bits, or by float16 weights.
//
// Each *block* of consecutive weights in a column has its own scale. Every panel, even the last, is
// MIDGE_COMPRESSED_VECTORS vectors wide, and each of these parts has an entry for each column:
//
//     | bias | offset | block 0: scale, word 0, word 1, ... | block 1: ...
//
// In a hybrid panel, the offset is the sum of the column's scaled weights, as a float. In a
// weight-only panel it is their zero point, and there is just one block, with a float32 scale. An
// integer panel has an int32 bias, no offset, one block with a scale of 1, and then the rescalers.
//
// A word holds 32 / bits signed integers. Integer i is field i / 4 of byte i % 4, counting fields
// from the lowest bits. So one field of each byte gives four consecutive weights, as a dot product
// takes them. Float16 weights are not in words: each column's first weight comes before any second.

#ifndef MIDGE_KERNELS_COMPRESSED_H
#define MIDGE_KERNELS_COMPRESSED_H

#include "kernels/products.h"

enum {
    MIDGE_COMPRESSED_VECTORS = 4,
    MIDGE_COMPRESSED_HEADER_WORDS = 2,
    MIDGE_MAX_COMPRESSED_ROWS = 240,
    MIDGE_FEW_COMPRESSED_ROWS = 5, // A product of this many rows needs no scratch memory.
};

typedef struct midge_compressed_layout {
    uint32_t blocks;
    uint32_t block_words;
    uint8_t bits;           // 16 means float16.
    uint8_t scale_bytes;    // 2 for float16, or 4 for float32.
    uint8_t rescaler_bytes; // For each column. It is 0 unless the product is an integer one.
} midge_compressed_layout;

// The number of weights in a column.
static inline size_t midge_compressed_depth(const midge_compressed_layout *layout) {
    return (size_t)layout->blocks * layout->block_words * (32u / layout->bits);
}

static inline size_t midge_compressed_column_bytes(const midge_compressed_layout *layout) {
    return (size_t)MIDGE_COMPRESSED_HEADER_WORDS * MIDGE_WORD_BYTES + layout->rescaler_bytes +
           layout->blocks * (layout->scale_bytes + (size_t)layout->block_words * MIDGE_WORD_BYTES);
}

// The scratch memory holds the decompressed weights of one of gemm's panels.
static inline uint64_t midge_compressed_scratch_bytes(const midge_compressed_layout *layout,
                                                      const midge_product_kernels *products) {
    const uint64_t depth = midge_compressed_depth(layout);
    const uint64_t length = products->depth == 1 ? 1 + depth : layout->blocks + depth / 4;
    return length * products->lanes * products->panel_vectors * MIDGE_WORD_BYTES;
}

// An output has the same bits whatever the number of rows. An integer product sums in floats too,
// so its sums must stay within 2^24.
typedef struct midge_compressed_product {
    const uint8_t *input;            // Contiguous rows, of bytes or floats.
    const midge_row_format *formats; // Hybrid only.
    size_t rows;                     // At most MIDGE_MAX_COMPRESSED_ROWS.
    midge_compressed_layout layout;
    const uint8_t *panels;
    size_t columns;
    uint8_t *output;
    size_t output_stride; // In bytes.
    midge_epilogue epilogue;
    uint8_t *scratch;
} midge_compressed_product;

#endif
