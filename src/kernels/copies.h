// The kernels that copy, gather, transpose and resize. Strides are in bytes. What a kernel reads
// does not overlap what it writes.

#ifndef MIDGE_KERNELS_COPIES_H
#define MIDGE_KERNELS_COPIES_H

#include "numeric/sample.h"

typedef struct midge_move {
    const uint8_t *from;
    ptrdiff_t from_stride;
    uint8_t *to;
    ptrdiff_t to_stride;
    size_t rows; // The number of rows in the source.
    size_t row_bytes;
} midge_move;

// The same move, made several times at different places.
typedef struct midge_planes {
    size_t count;
    ptrdiff_t from_stride;
    ptrdiff_t to_stride;
} midge_planes;

#define MIDGE_ONE_PLANE (&(const midge_planes){1, 0, 0})

// Resizing ----------------------------------------------------------------------------------------

typedef enum midge_bilinear_type {
    MIDGE_BILINEAR_F32,
    MIDGE_BILINEAR_U8,
    MIDGE_BILINEAR_I8,
    MIDGE_BILINEAR_I16,
    MIDGE_BILINEAR_TYPES,
} midge_bilinear_type;

enum { MIDGE_BILINEAR_ELEMENTS = 1024 };

// Part of an input row after the horizontal half of a bilinear resize, in a form that only the
// kernels know. Each half has room for a vector after its elements.
typedef union midge_blended_row {
    int32_t halves[2][MIDGE_BILINEAR_ELEMENTS + 16];
    int64_t wide[MIDGE_BILINEAR_ELEMENTS];
    const uint8_t *untouched;
} midge_blended_row;

// Some output pixels of a row, with at most MIDGE_BILINEAR_ELEMENTS elements in all.
typedef struct midge_bilinear {
    const midge_sample *x; // One for each pixel. Its positions are offsets in bytes.
    size_t pixels;
    size_t channels;
    // For float32 and uint8: the weight of `x` for each element. A vector more may be read.
    const float *weights;
} midge_bilinear;

typedef struct midge_bilinear_kernels {
    // It may read all of the row's `bytes`.
    void (*across)(const midge_bilinear *job, const uint8_t *row, size_t bytes,
                   midge_blended_row *blended);
    void (*down)(const midge_bilinear *job, const midge_blended_row *top,
                 const midge_blended_row *bottom, midge_sample y, uint8_t *output);
} midge_bilinear_kernels;

typedef struct midge_copy_kernels {
    // It may also read the bytes between the source's rows, if the destination has no gaps.
    void (*copy)(const midge_move *job, const midge_planes *planes);
    // Row i is read from offsets[i] instead of at its stride, or for `scatter` is written there.
    void (*gather)(const midge_move *job, const midge_planes *planes, const int32_t *offsets);
    void (*scatter)(const midge_move *job, const midge_planes *planes, const int32_t *offsets);
    // Fills row i with copies of the element at from + i * from_stride, which has 1, 2, 4 or 8
    // bytes.
    void (*fill)(const midge_move *job, size_t element_bytes);
    // The elements have 1, 2 or 4 bytes. It may also read the bytes between the source's rows.
    void (*transpose)(const midge_move *job, size_t element_bytes);
    // Adds indices[i * index_stride] * stride to each offset. Returns false, with offsets that mean
    // nothing, unless all the indices are from 0 to limit - 1. They have 4 or 8 bytes.
    bool (*add_offsets)(const void *indices, size_t index_bytes, size_t index_stride, size_t count,
                        int32_t limit, int32_t stride, int32_t *offsets);
    midge_bilinear_kernels bilinear[MIDGE_BILINEAR_TYPES];
} midge_copy_kernels;

#endif
