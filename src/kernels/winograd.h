// Winograd's method for 3x3 convolutions. F(2, 3) computes a *block* of 2x2 outputs from a *patch*
// of 4x4 inputs. The filter and the patch are both transformed, by evaluating them at 0, 1, -1 and
// infinity. Each of the 16 positions of the result, called a *plane*, then needs only a matrix
// product. F(4, 3) adds the points 2 and -2, and has blocks of 4x4, patches of 6x6 and 36 planes.
//
// Floats have only F(2, 3), in which each output depends on its own window alone. With larger
// blocks, the patch's other inputs are added to an output and then cancelled, which fails for large
// values and for NaN.
//
// Integers have both, with 16-bit elements, and are exact. Their filters are scaled so as to have
// no fractions, which makes the sums 4 or 576 times too large. The sums wrap around at 32 bits, and
// 576 is 64 * 9. Multiplying by the inverse of 9 modulo 2^32 and shifting right by 6 therefore
// gives the right sum, if that fits in 26 bits. To halve the sums, the kernels subtract
// MIDGE_WINOGRAD_CENTRE from every input.
//
// The weights are panels as in products.h, in which a column holds one plane after another.

#ifndef MIDGE_KERNELS_WINOGRAD_H
#define MIDGE_KERNELS_WINOGRAD_H

#include "kernels/products.h"

enum { MIDGE_WINOGRAD_CENTRE = 128 };

static inline size_t midge_patch_size(size_t block_size) {
    return block_size + 2;
}

static inline size_t midge_plane_count(size_t block_size) {
    return midge_patch_size(block_size) * midge_patch_size(block_size);
}

// The patches or the blocks of a tile, and their planes. A plane has a row for each block, which is
// padded to whole vectors. Strides are in bytes.
typedef struct midge_winograd {
    size_t block; // 2 or 4.
    const uint8_t *from;
    uint8_t *to;
    // Words in a pixel of a patch, or columns in a pixel of a block. Integer patches must be
    // readable up to a whole vector.
    size_t channels;
    size_t height; // In output pixels. The last blocks may be stored only in part.
    size_t width;
    size_t pixel_stride;
    size_t row_stride;
    size_t plane_stride;
    // Only planes_to_blocks uses the rest.
    const uint8_t *panel;
    const midge_row_format *input_format; // Hybrid only.
    midge_epilogue epilogue;
} midge_winograd;

typedef struct midge_winograd_kernels {
    void (*patches_to_planes)(const midge_winograd *job);

    // Multiplies each plane by its weights in one panel, without the bias or the epilogue. `job`
    // describes the first plane, and has a single run.
    void (*multiply_planes)(const midge_gemm *job, size_t planes, size_t input_plane_stride,
                            size_t output_plane_stride);

    void (*planes_to_blocks)(const midge_winograd *job);
    const char *name;
} midge_winograd_kernels;

#endif
