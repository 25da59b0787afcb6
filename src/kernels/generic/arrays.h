// The initializer of midge_array_kernels, which each instruction set's arrays.c uses.

#ifndef MIDGE_KERNELS_GENERIC_ARRAYS_H
#define MIDGE_KERNELS_GENERIC_ARRAYS_H

#include "kernels/generic/blends.h"
#include "kernels/generic/byte_maps.h"
#include "kernels/generic/casts.h"
#include "kernels/generic/float_maps.h"
#include "kernels/generic/hybrid.h"
#include "kernels/generic/moves.h"
#include "kernels/generic/norms.h"
#include "kernels/generic/pools.h"
#include "kernels/generic/rotary.h"
#include "kernels/generic/rows.h"

#define ARRAY_KERNELS                                                                              \
    {                                                                                              \
        .maps =                                                                                    \
            {                                                                                      \
                [MIDGE_MAP_ADD] = map_add,                                                         \
                [MIDGE_MAP_SUB] = map_sub,                                                         \
                [MIDGE_MAP_MUL] = map_mul,                                                         \
                [MIDGE_MAP_DIV] = map_div,                                                         \
                [MIDGE_MAP_MAXIMUM] = map_maximum,                                                 \
                [MIDGE_MAP_MINIMUM] = map_minimum,                                                 \
                [MIDGE_MAP_SQUARED_DIFFERENCE] = map_squared_difference,                           \
                [MIDGE_MAP_PRELU] = map_prelu,                                                     \
                [MIDGE_MAP_CLAMP] = map_clamp,                                                     \
                [MIDGE_MAP_ABS] = map_abs,                                                         \
                [MIDGE_MAP_NEG] = map_neg,                                                         \
                [MIDGE_MAP_SQUARE] = map_square,                                                   \
                [MIDGE_MAP_SQRT] = map_sqrt,                                                       \
                [MIDGE_MAP_RSQRT] = map_rsqrt,                                                     \
                [MIDGE_MAP_LEAKY_RELU] = map_leaky_relu,                                           \
                [MIDGE_MAP_HARD_SWISH] = map_hard_swish,                                           \
                [MIDGE_MAP_LOGISTIC] = map_logistic,                                               \
                [MIDGE_MAP_TANH] = map_tanh,                                                       \
                [MIDGE_MAP_EXP] = map_exp,                                                         \
                [MIDGE_MAP_LOG] = map_log,                                                         \
                [MIDGE_MAP_ELU] = map_elu,                                                         \
                [MIDGE_MAP_GELU] = map_gelu,                                                       \
                [MIDGE_MAP_GELU_BY_TANH] = map_gelu_by_tanh,                                       \
                [MIDGE_MAP_SILU] = map_silu,                                                       \
                [MIDGE_MAP_ADD_Q8] = map_add_q8,                                                   \
                [MIDGE_MAP_SUB_Q8] = map_sub_q8,                                                   \
                [MIDGE_MAP_MUL_Q8] = map_mul_q8,                                                   \
                [MIDGE_MAP_PRELU_Q8] = map_prelu_q8,                                               \
                [MIDGE_MAP_LOOK_UP] = map_look_up,                                                 \
                [MIDGE_MAP_QUANTIZE] = map_quantize,                                               \
                [MIDGE_MAP_QUANTIZE_ROW] = map_quantize_row,                                       \
                [MIDGE_MAP_DEQUANTIZE] = map_dequantize,                                           \
            },                                                                                     \
        .pools = {pool_sum_f32, pool_max_f32, pool_sum_q8, pool_average_q8, pool_max_q8},          \
        .casts = {cast_from_float16, cast_to_float16, cast_from_bfloat16, cast_to_bfloat16},       \
        .blends = {blend_nearest, blend_f32, blend_u8, blend_i8}, .sum_rows = sum_rows,            \
        .softmax = softmax, .exponentiate_row = exponentiate_row, .scale_row = scale_row,          \
        .fill_masked = fill_masked, .find_range = find_range, .quantize_rows = quantize_rows,      \
        .add_product_f32 = add_product_f32, .add_product_hybrid = midge_add_product_hybrid,        \
        .multiply_unpacked = multiply_unpacked, .normalize = normalize, .rotate = rotate,          \
        .copy_rows = copy_rows, .transpose_words = transpose_words,                                \
        .transpose_bytes = transpose_bytes, .fill_rows = fill_rows,                                \
    }

#endif
