// Shapes, which are checked so that all arithmetic on them stays inside 32 bits.

#ifndef MIDGE_BASE_SHAPE_H
#define MIDGE_BASE_SHAPE_H

#include "base/common.h"
#include "base/limits.h"
#include "midge/midge.h"

// Refuses a rank that is out of range, a negative extent, an extent that has saturated, and a
// tensor that is past the size limit. Empty axes count as 1 here, so that no product of a checked
// shape's extents can overflow. The caller puts the tensor's name in front of the error's message.
midge_status midge_shape_check(const midge_shape *shape, midge_type type, midge_error *error);

// What midge_checked_bytes returns for a shape that midge_shape_check would refuse.
#define MIDGE_BAD_SHAPE UINT32_MAX

// The bytes of a tensor with these int32 extents, which may be unaligned.
uint32_t midge_checked_bytes(const void *extents, uint32_t rank, midge_type type);

// The functions below take checked shapes.

// The product of the extents from axis `first` up to, but not including, axis `end`.
int32_t midge_shape_product(const midge_shape *shape, int32_t first, int32_t end);

static inline int32_t midge_shape_count(const midge_shape *shape) {
    return midge_shape_product(shape, 0, shape->rank);
}

// The row-major stride of each axis, when that of the last is `unit`: 1 or the element's size.
void midge_shape_strides(const midge_shape *shape, int32_t unit, int32_t *strides);

size_t midge_shape_bytes(const midge_shape *shape, midge_type type);
bool midge_shape_equal(const midge_shape *a, const midge_shape *b);

// The extent of an axis counted from the end, where 0 is the last axis. Returns 1 if the shape has
// no such axis.
static inline int32_t midge_shape_from_end(const midge_shape *shape, int32_t axis) {
    return axis < shape->rank ? shape->dims[shape->rank - 1 - axis] : 1;
}

// NumPy's broadcasting. Returns false if the shapes don't fit.
bool midge_shape_broadcast(const midge_shape *a, const midge_shape *b, midge_shape *result);

// midge_shape_text(&shape).text is like "[1, 28, 28]". An error's message takes a shape as %p.
typedef struct midge_shape_string {
    char text[MIDGE_MAX_RANK * sizeof "-2147483648," + sizeof "[]"];
} midge_shape_string;

midge_shape_string midge_shape_text(const midge_shape *shape);

#endif
