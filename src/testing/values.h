// Real numbers as the elements of any tensor that has them.

#ifndef MIDGE_TESTING_VALUES_H
#define MIDGE_TESTING_VALUES_H

#include "base/type.h"

static inline bool midge_is_number(midge_type type) {
    return (unsigned)type <= MIDGE_UINT4 && midge_type_bits(type) && type != MIDGE_COMPLEX64 &&
           type != MIDGE_COMPLEX128 && type != MIDGE_RESOURCE;
}

// 0 unless it has data, and its elements are such numbers.
size_t midge_number_count(const midge_tensor *tensor);

// Without a scale, which is 0, an integer is only rounded. All saturate.
void midge_store_scaled(midge_type type, void *array, size_t index, float value, float scale,
                        int32_t zero_point);

double midge_load_as_double(midge_type type, const void *array, size_t index);

#endif
