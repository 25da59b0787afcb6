// The element-wise kernels that compare, combine bools, and select by them.

#ifndef MIDGE_KERNELS_GENERIC_LOGICAL_MAPS_H
#define MIDGE_KERNELS_GENERIC_LOGICAL_MAPS_H

#include "kernels/generic/map_loop.h"

PLAIN_BINARY_MAP(map_and, uint8_t, uint8_t, (x != 0) & (y != 0))
PLAIN_BINARY_MAP(map_or, uint8_t, uint8_t, (x | y) != 0)
PLAIN_UNARY_MAP(map_not, uint8_t, uint8_t, x == 0)

#define COMPARISON_MAP(name, type, test)                                                           \
    PLAIN_BINARY_MAP(name, type, uint8_t, (uint8_t)(test) ^ numbers->inverts)

#define COMPARISON_MAPS(suffix, type)                                                              \
    COMPARISON_MAP(map_less##suffix, type, x < y)                                                  \
    COMPARISON_MAP(map_greater##suffix, type, x > y)                                               \
    COMPARISON_MAP(map_equal##suffix, type, x == y)

COMPARISON_MAPS(, float)
COMPARISON_MAPS(_i32, int32_t)
COMPARISON_MAPS(_i64, int64_t)
COMPARISON_MAP(map_equal_bool, uint8_t, (x == 0) == (y == 0))

// Because of NaN, these two are not the opposites of others.
PLAIN_BINARY_MAP(map_less_equal, float, uint8_t, x <= y)
PLAIN_BINARY_MAP(map_greater_equal, float, uint8_t, x >= y)

// A mask does the choosing. A branch would often be mispredicted.
#define SELECT_MAP(name, type)                                                                     \
    PLAIN_MAP(name, 3, uint8_t, type, type, z ^ ((y ^ z) & -(type)(x != 0)))

SELECT_MAP(map_select_8, uint8_t)
SELECT_MAP(map_select_16, uint16_t)
SELECT_MAP(map_select_32, uint32_t)
SELECT_MAP(map_select_64, uint64_t)

#endif
