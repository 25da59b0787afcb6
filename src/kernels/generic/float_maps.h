// The element-wise kernels for floats.

#ifndef MIDGE_KERNELS_GENERIC_FLOAT_MAPS_H
#define MIDGE_KERNELS_GENERIC_FLOAT_MAPS_H

#include "kernels/generic/functions.h"

// Defines a kernel from an expression of the vectors x and y, and of `numbers`.
#define FLOAT_MAP(name, second, expression)                                                        \
    INLINE f32s name##_of(f32s x, f32s y, midge_map_numbers numbers) {                             \
        (void)y, (void)numbers;                                                                    \
        return expression;                                                                         \
    }                                                                                              \
    static void name(const uint8_t *a, const uint8_t *b, uint8_t *output, size_t total,            \
                     const midge_map_numbers *shared_numbers) {                                    \
        (void)b;                                                                                   \
        const midge_map_numbers numbers = *shared_numbers;                                         \
        FOR_PIECES(                                                                                \
            total, LANES,                                                                          \
            store_floats(output + first * sizeof(float),                                           \
                         name##_of(load_floats(a + first * sizeof(float), count),                  \
                                   load_floats((second) + first * sizeof(float), count), numbers), \
                         count));                                                                  \
    }

#define UNARY_MAP(name, expression) FLOAT_MAP(name, a, expression)
#define BINARY_MAP(name, expression) FLOAT_MAP(name, b, f32_clamp(expression, numbers.range))

INLINE f32s f32_square(f32s x) {
    return f32_multiply(x, x);
}

INLINE f32s hard_swish(f32s x) {
    const f32s gate = f32_clamp(f32_add(x, f32_splat(3.0f)), (midge_range){0.0f, 6.0f});
    return f32_where_less(f32_splat(FLT_MAX / 8), x, x, // 6 * x could overflow.
                          f32_divide(f32_multiply(x, gate), f32_splat(6.0f)));
}

// (1 + tanh(u)) / 2 is logistic(2u), with u = sqrt(2 / pi) * (x + 0.044715 x^3).
INLINE f32s gelu_by_tanh(f32s x) {
    const f32s slope =
        f32_multiply_add(f32_splat(1.59576912f), f32_square(x), f32_splat(1.59576912f * 0.044715f));
    return f32_multiply(x, f32_logistic(f32_multiply(x, slope)));
}

BINARY_MAP(map_add, f32_add(x, y))
BINARY_MAP(map_sub, f32_sub(x, y))
BINARY_MAP(map_mul, f32_multiply(x, y))
BINARY_MAP(map_div, f32_divide(x, y))
BINARY_MAP(map_maximum, f32_maximum(x, y))
BINARY_MAP(map_minimum, f32_minimum(x, y))
BINARY_MAP(map_squared_difference, f32_square(f32_sub(x, y)))
BINARY_MAP(map_prelu, where_negative(x, f32_multiply(x, y), x))
UNARY_MAP(map_clamp, f32_clamp(x, numbers.range))
UNARY_MAP(map_abs, f32_abs(x))
UNARY_MAP(map_neg, f32_negate(x))
UNARY_MAP(map_square, f32_square(x))
UNARY_MAP(map_sqrt, f32_sqrt(x))
UNARY_MAP(map_rsqrt, f32_divide(f32_splat(1.0f), f32_sqrt(x)))
UNARY_MAP(map_leaky_relu, where_negative(x, f32_multiply(x, f32_splat(numbers.slope)), x))
UNARY_MAP(map_hard_swish, hard_swish(x))
UNARY_MAP(map_logistic, f32_logistic(x))
UNARY_MAP(map_tanh, f32_tanh(x))
UNARY_MAP(map_exp, f32_exp(x))
UNARY_MAP(map_log, f32_log(x))
UNARY_MAP(map_elu, where_negative(x, expm1_nonpositive(x), x))
UNARY_MAP(map_gelu, f32_multiply(x, f32_normal(x)))
UNARY_MAP(map_gelu_by_tanh, gelu_by_tanh(x))
UNARY_MAP(map_silu, f32_multiply(x, f32_logistic(x)))

#endif
