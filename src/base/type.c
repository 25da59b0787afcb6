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
        [MIDGE_COMPLEX64] = 64,  [MIDGE_COMPLEX128] = 128,  [MIDGE_RESOURCE] = 32,
    };
    return bits[type];
}

#define LOAD(c_type)                                                                               \
    do {                                                                                           \
        c_type value;                                                                              \
        memcpy(&value, (const uint8_t *)array + index * sizeof value, sizeof value);               \
        return value;                                                                              \
    } while (0)

// The first element of a byte is in its lowest bits.
static int32_t load_packed(const uint8_t *array, size_t index, uint32_t bits, bool is_signed) {
    const size_t per_byte = 8 / bits;
    const int32_t value = array[index / per_byte] >> (index % per_byte * bits) & ((1 << bits) - 1);
    const int32_t sign = is_signed << (bits - 1);
    return (value ^ sign) - sign;
}

int64_t midge_load_integer(midge_type type, const void *array, size_t index) {
    switch (type) {
    case MIDGE_BOOL:
        return ((const uint8_t *)array)[index] != 0;
    case MIDGE_INT2:
        return load_packed(array, index, 2, true);
    case MIDGE_INT4:
    case MIDGE_UINT4:
        return load_packed(array, index, 4, type == MIDGE_INT4);
    case MIDGE_INT8:
        LOAD(int8_t);
    case MIDGE_UINT8:
        LOAD(uint8_t);
    case MIDGE_INT16:
        LOAD(int16_t);
    case MIDGE_UINT16:
        LOAD(uint16_t);
    case MIDGE_INT32:
        LOAD(int32_t);
    case MIDGE_UINT32:
        LOAD(uint32_t);
    default:
        LOAD(int64_t);
    }
}

void midge_store_integer(midge_type type, void *array, size_t index, int64_t value) {
    const uint32_t bits = midge_type_bits(type);
    if (type == MIDGE_BOOL)
        value = value != 0;
    if (bits >= 8) {
        memcpy((uint8_t *)array + index * (bits / 8), &value, bits / 8);
        return;
    }
    uint8_t *byte = (uint8_t *)array + index / (8 / bits);
    const size_t shift = index * bits % 8;
    const uint32_t lower = shift ? *byte & ((1u << shift) - 1) : 0;
    *byte = (uint8_t)(lower | ((uint32_t)value & ((1u << bits) - 1)) << shift);
}
