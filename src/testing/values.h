// Reads and writes real numbers as the elements of a tensor of any numeric type.

#ifndef MIDGE_TESTING_VALUES_H
#define MIDGE_TESTING_VALUES_H

#include "base/type.h"

static inline bool midge_is_number(midge_type type) {
    return (unsigned)type <= MIDGE_UINT4 && midge_type_bits(type) && type != MIDGE_COMPLEX64 &&
           type != MIDGE_COMPLEX128 && type != MIDGE_RESOURCE;
}

// Returns the element count, or 0 if the tensor has no data or its type fails midge_is_number.
size_t midge_number_count(const midge_tensor *tensor);

// Stores `value`, quantising and saturating it if the type is an integer. With a scale of 0, the
// value is rounded without scaling.
void midge_store_scaled(midge_type type, void *array, size_t index, float value, float scale,
                        int32_t zero_point);

double midge_load_as_double(midge_type type, const void *array, size_t index);

#endif
