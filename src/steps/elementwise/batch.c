#include "steps/elementwise/batch.h"

#include <string.h>

#include "numeric/element.h"

static bool is_q8(midge_type type) {
    return midge_type_in(type, MIDGE_SET_Q8);
}

// The 8-bit format with the zero point 0, so that loading an element gives its stored value.
static midge_q8 plain_q8(midge_type type) {
    const uint8_t flip = type == MIDGE_INT8 ? 0x80 : 0;
    return (midge_q8){flip, flip, 0, UINT8_MAX};
}

void midge_batch_load(midge_batch batch, midge_type type, const void *array,
                      int32_t *restrict values) {
    if (is_q8(type)) {
        const uint8_t *elements = (const uint8_t *)array + batch.first;
        for (size_t i = 0; i < batch.count; i++)
            values[i] = midge_q8_load(elements[i], plain_q8(type));
    } else if (type == MIDGE_INT16) {
        const int16_t *elements = (const int16_t *)array + batch.first;
        for (size_t i = 0; i < batch.count; i++)
            values[i] = elements[i];
    } else if (type == MIDGE_INT32) {
        memcpy(values, (const int32_t *)array + batch.first, batch.count * sizeof *values);
    } else {
        for (size_t i = 0; i < batch.count; i++)
            values[i] = (int32_t)midge_load_integer(type, array, batch.first + i);
    }
}

void midge_batch_store(midge_batch batch, midge_type type, void *array,
                       const int32_t *restrict values) {
    const int32_t min = (int32_t)midge_type_lowest(type);
    const int32_t max = (int32_t)midge_type_highest(type);
    if (is_q8(type)) {
        uint8_t *elements = (uint8_t *)array + batch.first;
        for (size_t i = 0; i < batch.count; i++)
            elements[i] = (uint8_t)midge_clamp(values[i], min, max);
    } else if (type == MIDGE_INT16) {
        int16_t *elements = (int16_t *)array + batch.first;
        for (size_t i = 0; i < batch.count; i++)
            elements[i] = (int16_t)midge_clamp(values[i], min, max);
    } else {
        for (size_t i = 0; i < batch.count; i++)
            midge_store_integer(type, array, batch.first + i, midge_clamp(values[i], min, max));
    }
}
