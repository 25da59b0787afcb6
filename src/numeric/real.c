#include "numeric/real.h"

#include <string.h>

#include "numeric/float16.h"

float midge_load_float(midge_type type, const void *array, size_t index) {
    if (type == MIDGE_FLOAT32) {
        float value;
        memcpy(&value, (const uint8_t *)array + index * sizeof value, sizeof value);
        return value;
    }
    const uint16_t bits = (uint16_t)midge_load_integer(MIDGE_UINT16, array, index);
    return type == MIDGE_FLOAT16 ? midge_float16_to_float(bits) : midge_bfloat16_to_float(bits);
}

double midge_load_real(midge_type type, const void *array, size_t index) {
    if (type != MIDGE_FLOAT64)
        return (double)midge_load_float(type, array, index);
    double value;
    memcpy(&value, (const uint8_t *)array + index * sizeof value, sizeof value);
    return value;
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
