// The element-wise kernels for integers that are not quantised. Results wrap around, so most are
// computed in unsigned types.

#ifndef MIDGE_KERNELS_GENERIC_INTEGER_MAPS_H
#define MIDGE_KERNELS_GENERIC_INTEGER_MAPS_H

#include "kernels/generic/map_loop.h"

#define EXTREME_MAPS(suffix, type)                                                                 \
    PLAIN_BINARY_MAP(map_maximum_##suffix, type, type, MIDGE_MAX(x, y))                            \
    PLAIN_BINARY_MAP(map_minimum_##suffix, type, type, MIDGE_MIN(x, y))

EXTREME_MAPS(u8, uint8_t)
EXTREME_MAPS(i8, int8_t)
EXTREME_MAPS(i16, int16_t)
EXTREME_MAPS(i32, int32_t)
EXTREME_MAPS(i64, int64_t)

// Every int32 is exact as a double, and processors can divide vectors of those. A divisor of -1 is
// applied by negating, since INT32_MIN / -1 does not fit.
INLINE uint32_t quotient_32(int32_t x, int32_t y) {
    const uint32_t negates = -(uint32_t)(y == -1);
    const int32_t divisor = (int32_t)(((uint32_t)y ^ negates) - negates);
    return ((uint32_t)(int32_t)((double)x / (double)divisor) ^ negates) - negates;
}

INLINE uint64_t quotient_64(int64_t x, int64_t y) {
    return y == -1 ? -(uint64_t)x : (uint64_t)(x / y);
}

#define INTEGER_MAPS(bits, type, unsigned_type)                                                    \
    INLINE unsigned_type floor_quotient_##bits(type x, type y) {                                   \
        const unsigned_type quotient = quotient_##bits(x, y);                                      \
        return quotient -                                                                          \
               (unsigned_type)((quotient * (unsigned_type)y != (unsigned_type)x) & ((x ^ y) < 0)); \
    }                                                                                              \
    PLAIN_BINARY_MAP(map_add_i##bits, unsigned_type, unsigned_type, x + y)                         \
    PLAIN_BINARY_MAP(map_sub_i##bits, unsigned_type, unsigned_type, x - y)                         \
    PLAIN_BINARY_MAP(map_mul_i##bits, unsigned_type, unsigned_type, (x * y))                       \
    PLAIN_BINARY_MAP(map_and_i##bits, unsigned_type, unsigned_type, (x & y))                       \
    PLAIN_BINARY_MAP(map_shift_left_i##bits, unsigned_type, unsigned_type,                         \
                     (y < (bits) ? x : 0) << (y % (bits)))                                         \
    PLAIN_BINARY_MAP(map_floor_div_i##bits, type, unsigned_type, floor_quotient_##bits(x, y))      \
    PLAIN_BINARY_MAP(map_floor_mod_i##bits, type, unsigned_type,                                   \
                     (unsigned_type)x - floor_quotient_##bits(x, y) * (unsigned_type)y)            \
    PLAIN_UNARY_MAP(map_abs_i##bits, type, unsigned_type,                                          \
                    x < 0 ? -(unsigned_type)x : (unsigned_type)x)                                  \
    PLAIN_UNARY_MAP(map_neg_i##bits, unsigned_type, unsigned_type, -x)

INTEGER_MAPS(32, int32_t, uint32_t)
INTEGER_MAPS(64, int64_t, uint64_t)

// By squaring, until no lane has a bit of its exponent left.
INLINE i32s i32_power(i32s base, i32s exponent) {
    i32s result = i32_splat(1);
    for (; i32_any_negative(i32_sub(i32_splat(0), exponent));
         exponent = i32_shift_right(exponent, i32_splat(1))) {
        result = i32_where_negative(i32_shift_left(exponent, i32_splat(31)),
                                    i32_multiply(result, base), result);
        base = i32_multiply(base, base);
    }
    return result;
}

INLINE int64_t clamp_64(int64_t x, midge_integer_format bounds) {
    const int64_t max = bounds.max == INT32_MAX ? INT64_MAX : bounds.max;
    return MIDGE_MIN(MIDGE_MAX(x, bounds.min), max);
}

VECTOR_MAP(map_pow_i32, 2, i32s, load_words, store_words, i32_power(x, y))
PLAIN_BINARY_MAP(map_div_i32, int32_t, uint32_t, quotient_32(x, y))
PLAIN_BINARY_MAP(map_squared_difference_i32, uint32_t, uint32_t, (x - y) * (x - y))
PLAIN_BINARY_MAP(map_xor_i32, uint32_t, uint32_t, x ^ y)
PLAIN_BINARY_MAP(map_shift_right_i32, int32_t, int32_t, x >> midge_clamp(y, 0, numbers->most_shift))
PLAIN_BINARY_MAP(map_shift_right_u32, uint32_t, uint32_t,
                 x >> MIDGE_MIN(y, (uint32_t)numbers->most_shift))
PLAIN_UNARY_MAP(map_sign_i32, int32_t, int32_t, midge_clamp(x, -1, 1))
PLAIN_UNARY_MAP(map_clamp_i64, int64_t, int64_t, clamp_64(x, numbers->integers))

#endif
