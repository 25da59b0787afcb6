#include "numeric/real.h"

#include <string.h>

#include "numeric/float16.h"

static float load_float(const void *array, size_t index) {
    float value;
    memcpy(&value, (const uint8_t *)array + index * sizeof value, sizeof value);
    return value;
}

static double load_double(const void *array, size_t index) {
    double value;
    memcpy(&value, (const uint8_t *)array + index * sizeof value, sizeof value);
    return value;
}

double midge_load_real(midge_type type, const void *array, size_t index) {
    switch (type) {
    case MIDGE_FLOAT16:
        return (double)midge_float16_to_float(
            (uint16_t)midge_load_integer(MIDGE_UINT16, array, index));
    case MIDGE_BFLOAT16:
        return (double)midge_bfloat16_to_float(
            (uint16_t)midge_load_integer(MIDGE_UINT16, array, index));
    case MIDGE_FLOAT32:
        return (double)load_float(array, index);
    default:
        return load_double(array, index);
    }
}

void midge_store_real(midge_type type, void *array, size_t index, double value) {
    const float single = (float)value;
    if (type == MIDGE_FLOAT64)
        memcpy((uint8_t *)array + index * sizeof value, &value, sizeof value);
    else if (type == MIDGE_FLOAT32)
        memcpy((uint8_t *)array + index * sizeof single, &single, sizeof single);
    else
        midge_store_integer(MIDGE_UINT16, array, index,
                            type == MIDGE_FLOAT16 ? midge_float_to_float16(single)
                                                  : midge_float_to_bfloat16(single));
}
