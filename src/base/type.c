#include "base/type.h"

#include <string.h>

const char *midge_type_name(midge_type type) {
    static const char *const names[MIDGE_TYPE_COUNT] = {
        [MIDGE_TYPE_NONE] = "none",
        [MIDGE_FLOAT32] = "float32",
        [MIDGE_FLOAT16] = "float16",
        [MIDGE_INT32] = "int32",
        [MIDGE_UINT8] = "uint8",
        [MIDGE_INT64] = "int64",
        [MIDGE_STRING] = "string",
        [MIDGE_BOOL] = "bool",
        [MIDGE_INT16] = "int16",
        [MIDGE_COMPLEX64] = "complex64",
        [MIDGE_INT8] = "int8",
        [MIDGE_FLOAT64] = "float64",
        [MIDGE_COMPLEX128] = "complex128",
        [MIDGE_UINT64] = "uint64",
        [MIDGE_RESOURCE] = "resource",
        [MIDGE_VARIANT] = "variant",
        [MIDGE_UINT32] = "uint32",
        [MIDGE_UINT16] = "uint16",
        [MIDGE_INT4] = "int4",
        [MIDGE_BFLOAT16] = "bfloat16",
        [MIDGE_INT2] = "int2",
        [MIDGE_UINT4] = "uint4",
        [MIDGE_FLOAT8_E4M3FN] = "float8_e4m3fn",
        [MIDGE_FLOAT8_E5M2] = "float8_e5m2",
    };
    return (unsigned)type < MIDGE_TYPE_COUNT ? names[type] : "unknown";
}

uint32_t midge_type_bits(midge_type type) {
    static const uint8_t bits[MIDGE_TYPE_COUNT] = {
        [MIDGE_INT2] = 2,        [MIDGE_INT4] = 4,          [MIDGE_UINT4] = 4,
        [MIDGE_BOOL] = 8,        [MIDGE_INT8] = 8,          [MIDGE_UINT8] = 8,
        [MIDGE_FLOAT8_E5M2] = 8, [MIDGE_FLOAT8_E4M3FN] = 8, [MIDGE_INT16] = 16,
        [MIDGE_UINT16] = 16,     [MIDGE_FLOAT16] = 16,      [MIDGE_BFLOAT16] = 16,
        [MIDGE_INT32] = 32,      [MIDGE_UINT32] = 32,       [MIDGE_FLOAT32] = 32,
        [MIDGE_INT64] = 64,      [MIDGE_UINT64] = 64,       [MIDGE_FLOAT64] = 64,
        [MIDGE_COMPLEX64] = 64,  [MIDGE_COMPLEX128] = 128,
    };
    return bits[type];
}

int64_t midge_load_integer(midge_type type, const void *array, size_t index) {
    const size_t size = midge_type_size(type);
    const uint8_t *bytes = (const uint8_t *)array + index * size;
    const bool negative = midge_type_in(type, MIDGE_SET_SIGNED) && bytes[size - 1] >= 0x80;
    uint64_t value = negative ? UINT64_MAX : 0;
    for (size_t i = size; i-- > 0;)
        value = value << 8 | bytes[i];
    return type == MIDGE_BOOL ? value != 0 : (int64_t)value;
}

void midge_store_integer(midge_type type, void *array, size_t index, int64_t value) {
    const size_t size = midge_type_size(type);
    if (type == MIDGE_BOOL)
        value = value != 0;
    memcpy((uint8_t *)array + index * size, &value, size);
}

float midge_float16_to_float(uint16_t bits) {
    const uint32_t exponent = bits >> 10 & 0x1F;
    const uint32_t fraction = bits & 0x3FF;
    float magnitude;
    if (exponent == 0) {
        magnitude = (float)fraction * 0x1p-24f;
    } else {
        const uint32_t rebiased = exponent == 0x1F ? 0xFF : exponent + (127 - 15);
        const uint32_t single = rebiased << 23 | fraction << 13;
        memcpy(&magnitude, &single, sizeof magnitude);
    }
    return bits & 0x8000 ? -magnitude : magnitude;
}
