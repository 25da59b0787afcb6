#include "base/shape.h"

#include <string.h>

#include "base/error.h"
#include "base/type.h"

uint32_t midge_checked_bytes(const void *extents, uint32_t rank, midge_type type) {
    if (rank > MIDGE_MAX_RANK)
        return MIDGE_BAD_SHAPE;
    const uint32_t bits = midge_type_bits(type);
    const uint32_t most = (uint32_t)MIDGE_MAX_TENSOR_BYTES / MIDGE_MAX(bits / 8, 1);
    uint32_t count = 1;
    bool is_empty = false;
    for (uint32_t axis = 0; axis < rank; axis++) {
        uint32_t extent; // A negative one is then past the limit.
        memcpy(&extent, (const uint8_t *)extents + axis * sizeof extent, sizeof extent);
        const uint64_t product = (uint64_t)count * extent;
        if (product > most)
            return MIDGE_BAD_SHAPE;
        if (extent)
            count = (uint32_t)product;
        else
            is_empty = true;
    }
    return is_empty ? 0 : (uint32_t)(((uint64_t)count * bits + 7) / 8);
}

midge_status midge_shape_check(const midge_shape *shape, midge_type type, midge_error *error) {
    if (midge_checked_bytes(shape->dims, (uint32_t)shape->rank, type) != MIDGE_BAD_SHAPE)
        return MIDGE_OK;
    if (shape->rank < 0 || shape->rank > MIDGE_MAX_RANK)
        return midge_fail(error, MIDGE_ERROR_UNSUPPORTED, "has rank %d, and the limit is %d",
                          (int)shape->rank, MIDGE_MAX_RANK);
    for (int32_t axis = 0; axis < shape->rank; axis++) {
        if (shape->dims[axis] < 0)
            return midge_fail(error, MIDGE_ERROR_MODEL, "has a negative extent in its shape %p",
                              midge_as_text(shape));
    }
    return midge_fail(error, MIDGE_ERROR_UNSUPPORTED,
                      "has shape %p, which is past the limit of 2 GiB for a tensor",
                      midge_as_text(shape));
}

int32_t midge_shape_product(const midge_shape *shape, int32_t first, int32_t end) {
    int32_t product = 1;
    for (int32_t axis = first; axis < end; axis++)
        product *= shape->dims[axis];
    return product;
}

void midge_shape_strides(const midge_shape *shape, int32_t unit, int32_t *strides) {
    for (int32_t axis = shape->rank; axis-- > 0; unit *= shape->dims[axis])
        strides[axis] = unit;
}

size_t midge_shape_bytes(const midge_shape *shape, midge_type type) {
    return (size_t)(((uint64_t)midge_shape_count(shape) * midge_type_bits(type) + 7) / 8);
}

bool midge_shape_equal(const midge_shape *a, const midge_shape *b) {
    return a->rank == b->rank && !memcmp(a->dims, b->dims, (size_t)a->rank * sizeof a->dims[0]);
}

bool midge_shape_broadcast(const midge_shape *a, const midge_shape *b, midge_shape *result) {
    *result = (midge_shape){.rank = MIDGE_MAX(a->rank, b->rank)};
    for (int32_t axis = 0; axis < result->rank; axis++) {
        const int32_t from_a = midge_shape_from_end(a, axis);
        const int32_t from_b = midge_shape_from_end(b, axis);
        if (from_a != from_b && from_a != 1 && from_b != 1)
            return false;
        result->dims[result->rank - 1 - axis] = from_a == 1 ? from_b : from_a;
    }
    return true;
}

midge_shape_string midge_shape_text(const midge_shape *shape) {
    midge_shape_string string = {"["};
    char *end = string.text + 1;
    for (int32_t axis = 0; axis < shape->rank; axis++) {
        if (axis) {
            *end++ = ',';
            *end++ = ' ';
        }
        end = midge_write_decimal(end, shape->dims[axis]);
    }
    *end = ']';
    return string;
}
