// The initializer of midge_array_kernels, which each instruction set's arrays.c uses.

#ifndef MIDGE_KERNELS_GENERIC_ARRAYS_H
#define MIDGE_KERNELS_GENERIC_ARRAYS_H

#include "kernels/generic/casts.h"
#include "kernels/generic/hybrid.h"
#include "kernels/generic/norms.h"
#include "kernels/generic/rotary.h"
#include "kernels/generic/rows.h"

#define ARRAY_KERNELS                                                                              \
    {                                                                                              \
        .casts = {cast_from_float16, cast_to_float16, cast_from_bfloat16, cast_to_bfloat16},       \
        .exponentiate_row = exponentiate_row, .scale_row = scale_row, .fill_masked = fill_masked,  \
        .find_range = find_range, .quantize_row = quantize_row, .quantize_rows = quantize_rows,    \
        .add_product_f32 = add_product_f32, .add_product_hybrid = midge_add_product_hybrid,        \
        .multiply_unpacked = multiply_unpacked, .normalize = normalize, .rotate = rotate,          \
    }

#endif
