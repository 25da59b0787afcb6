// The element-wise kernels for floats.

#ifndef MIDGE_KERNELS_GENERIC_FLOAT_MAPS_H
#define MIDGE_KERNELS_GENERIC_FLOAT_MAPS_H

#include "kernels/generic/ranged_functions.h"

#define FLOAT_MAP(name, arity, expression)                                                         \
    VECTOR_MAP(name, arity, f32s, load_floats, store_floats, expression)
#define BINARY_MAP(name, expression) FLOAT_MAP(name, 2, f32_clamp(expression, numbers->range))
#define UNARY_MAP(name, expression) FLOAT_MAP(name, 1, expression)

INLINE f32s f32_square(f32s x) {
    return f32_multiply(x, x);
}

// Adding 0 keeps NaN, and turns -0 into 0.
INLINE f32s f32_sign(f32s x) {
    const f32s zero = f32_splat(0.0f);
    return where_negative(x, f32_splat(-1.0f),
                          f32_where_less(zero, x, f32_splat(1.0f), f32_add(x, zero)));
}

INLINE f32s hard_swish(f32s x) {
    const f32s gate = f32_clamp(f32_add(x, f32_splat(3.0f)), (midge_range){0.0f, 6.0f});
    return f32_where_less(f32_splat(FLT_MAX / 8), x, x, // 6 * x could overflow.
                          f32_divide(f32_multiply(x, gate), f32_splat(6.0f)));
}

INLINE f32s fake_quant(f32s x, midge_range range, float step) {
    const f32s offset = f32_sub(f32_clamp(x, range), f32_splat(range.min));
    const f32s level =
        f32_floor(f32_add(f32_multiply(offset, f32_splat(1.0f / step)), f32_splat(NEARLY_HALF)));
    return f32_add(f32_multiply(level, f32_splat(step)), f32_splat(range.min));
}

// (1 + tanh(u)) / 2 is logistic(2u), with u = sqrt(2 / pi) * (x + 0.044715 x^3).
INLINE f32s gelu_by_tanh(f32s x) {
    const f32s slope =
        f32_multiply_add(f32_splat(1.59576912f), f32_square(x), f32_splat(1.59576912f * 0.044715f));
    return f32_divide(x, logistic_divisor(f32_multiply(x, slope)));
}

BINARY_MAP(map_add, f32_add(x, y))
BINARY_MAP(map_sub, f32_sub(x, y))
BINARY_MAP(map_mul, f32_multiply(x, y))
BINARY_MAP(map_div, f32_divide(x, y))
BINARY_MAP(map_maximum, f32_maximum(x, y))
BINARY_MAP(map_minimum, f32_minimum(x, y))
BINARY_MAP(map_squared_difference, f32_square(f32_sub(x, y)))
BINARY_MAP(map_prelu, where_negative(x, f32_multiply(x, y), x))
UNARY_MAP(map_clamp, f32_clamp(x, numbers->range))
UNARY_MAP(map_abs, f32_abs(x))
UNARY_MAP(map_neg, f32_negate(x))
UNARY_MAP(map_sign, f32_sign(x))
UNARY_MAP(map_square, f32_square(x))
UNARY_MAP(map_sqrt, f32_sqrt(x))
UNARY_MAP(map_rsqrt, f32_divide(f32_splat(1.0f), f32_sqrt(x)))
UNARY_MAP(map_leaky_relu, where_negative(x, f32_multiply(x, f32_splat(numbers->slope)), x))
UNARY_MAP(map_hard_swish, hard_swish(x))
UNARY_MAP(map_floor, f32_floor(x))
UNARY_MAP(map_ceil, f32_negate(f32_floor(f32_negate(x))))
UNARY_MAP(map_round, f32_round(x))
UNARY_MAP(map_fake_quant, fake_quant(x, numbers->levels.range, numbers->levels.step))
UNARY_MAP(map_cube, f32_multiply(f32_square(x), x))
UNARY_MAP(map_logistic, f32_divide(f32_splat(1.0f), logistic_divisor(x)))
UNARY_MAP(map_tanh, f32_tanh(x))
UNARY_MAP(map_exp, f32_exp(x))
UNARY_MAP(map_log, f32_log(x))
UNARY_MAP(map_elu, where_negative(x, expm1_nonpositive(x), x))
UNARY_MAP(map_gelu, f32_gelu(x))
UNARY_MAP(map_gelu_by_tanh, gelu_by_tanh(x))
UNARY_MAP(map_silu, f32_divide(x, logistic_divisor(x)))
UNARY_MAP(map_sin, f32_sine(x, false))
UNARY_MAP(map_cos, f32_sine(x, true))
FLOAT_MAP(map_floor_div, 2, f32_floor_division(x, y, false))
FLOAT_MAP(map_floor_mod, 2, f32_floor_division(x, y, true))
FLOAT_MAP(map_pow, 2, f32_pow(x, y))
FLOAT_MAP(map_atan2, 2, f32_atan2(x, y))

#endif
