// Element types: their sizes, sets of them, and elements read or written through a type's number.

#ifndef MIDGE_BASE_TYPE_H
#define MIDGE_BASE_TYPE_H

#include "base/common.h"
#include "midge/midge.h"

enum { MIDGE_TYPE_COUNT = MIDGE_FLOAT8_E5M2 + 1 };

typedef uint32_t midge_type_set;

#define MIDGE_SET(type) ((midge_type_set)1 << (type))

enum {
    MIDGE_SET_F32 = MIDGE_SET(MIDGE_FLOAT32),
    MIDGE_SET_F16 = MIDGE_SET(MIDGE_FLOAT16) | MIDGE_SET(MIDGE_BFLOAT16),
    MIDGE_SET_FLOATS = MIDGE_SET_F32 | MIDGE_SET_F16,
    MIDGE_SET_Q4 = MIDGE_SET(MIDGE_INT4) | MIDGE_SET(MIDGE_INT2),
    MIDGE_SET_I8 = MIDGE_SET(MIDGE_INT8),
    MIDGE_SET_Q8 = MIDGE_SET(MIDGE_INT8) | MIDGE_SET(MIDGE_UINT8),
    MIDGE_SET_SIGNED = MIDGE_SET(MIDGE_INT8) | MIDGE_SET(MIDGE_INT16) | MIDGE_SET(MIDGE_INT32) |
                       MIDGE_SET(MIDGE_INT64),
    MIDGE_SET_Q16 = MIDGE_SET(MIDGE_INT16),
    MIDGE_SET_UNSIGNED = MIDGE_SET(MIDGE_UINT8) | MIDGE_SET(MIDGE_UINT16) |
                         MIDGE_SET(MIDGE_UINT32) | MIDGE_SET(MIDGE_UINT64),
    MIDGE_SET_REAL = MIDGE_SET(MIDGE_FLOAT16) | MIDGE_SET(MIDGE_BFLOAT16) |
                     MIDGE_SET(MIDGE_FLOAT32) | MIDGE_SET(MIDGE_FLOAT64),
    MIDGE_SET_FLOAT8 = MIDGE_SET(MIDGE_FLOAT8_E4M3FN) | MIDGE_SET(MIDGE_FLOAT8_E5M2),
    MIDGE_SET_COMPLEX = MIDGE_SET(MIDGE_COMPLEX64) | MIDGE_SET(MIDGE_COMPLEX128),
    // Types whose elements take a fixed number of whole bytes, and so can be copied as plain bytes.
    MIDGE_SET_PLAIN = (MIDGE_SET(MIDGE_TYPE_COUNT) - 1) &
                      ~(MIDGE_SET(MIDGE_TYPE_NONE) | MIDGE_SET(MIDGE_STRING) |
                        MIDGE_SET(MIDGE_RESOURCE) | MIDGE_SET(MIDGE_VARIANT) |
                        MIDGE_SET(MIDGE_INT4) | MIDGE_SET(MIDGE_UINT4) | MIDGE_SET(MIDGE_INT2)),
};

static inline bool midge_type_in(midge_type type, midge_type_set set) {
    return (set & MIDGE_SET(type)) != 0;
}

// 0 for a type without a fixed size.
uint32_t midge_type_bits(midge_type type);

static inline uint32_t midge_type_size(midge_type type) {
    return midge_type_bits(type) / 8;
}

static inline bool midge_type_is_signed(midge_type type) {
    return midge_type_in(type, MIDGE_SET_SIGNED | MIDGE_SET(MIDGE_INT4) | MIDGE_SET(MIDGE_INT2));
}

// The ends of an integer type's range.
static inline uint64_t midge_type_highest(midge_type type) {
    return UINT64_MAX >> (64 - midge_type_bits(type) + midge_type_is_signed(type));
}

static inline int64_t midge_type_lowest(midge_type type) {
    return midge_type_is_signed(type) ? ~(int64_t)midge_type_highest(type) : 0;
}

static inline bool midge_is_aligned_for(midge_type type, const void *address) {
    const uintptr_t size = midge_type_size(type);
    return size <= 1 || (uintptr_t)address % MIDGE_MIN(size, sizeof(int64_t)) == 0;
}

// Element `index` of an array of bool or integers, at any address. Stores wrap around. Elements
// smaller than a byte must be stored in order.
int64_t midge_load_integer(midge_type type, const void *array, size_t index);
void midge_store_integer(midge_type type, void *array, size_t index, int64_t value);

#endif
