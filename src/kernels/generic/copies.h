// The initializer of midge_copy_kernels, which each instruction set's copies.c uses.

#ifndef MIDGE_KERNELS_GENERIC_COPIES_H
#define MIDGE_KERNELS_GENERIC_COPIES_H

#include "kernels/generic/bilinear.h"
#include "kernels/generic/row_copies.h"
#include "kernels/generic/transposes.h"

#define COPY_KERNELS                                                                               \
    {                                                                                              \
        .copy = copy_planes, .gather = gather_rows, .scatter = scatter_rows,                       \
        .fill = fill_with_element, .transpose = transpose_any, .add_offsets = add_offsets,         \
        .bilinear = {{across_f32, down_f32},                                                       \
                     {across_u8, down_u8},                                                         \
                     {across_i8, down_i8},                                                         \
                     {across_i16, down_i16}},                                                      \
    }

#endif
