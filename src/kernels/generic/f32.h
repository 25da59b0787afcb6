// The float kernels.

#ifndef MIDGE_KERNELS_GENERIC_F32_H
#define MIDGE_KERNELS_GENERIC_F32_H

#include "kernels/generic/tile.h"

typedef f32s words;

enum { HEADER_WORDS = 1 };

INLINE size_t output_bytes(const midge_epilogue *epilogue) {
    (void)epilogue;
    return sizeof(float);
}

INLINE f32s load_words(const void *from) {
    return f32_from_bits(i32_load(from));
}

INLINE f32s splat_word(const void *from) {
    return f32_splat(*(const float *)from);
}

INLINE f32s accumulate(f32s sum, f32s input, f32s weight) {
    return f32_multiply_add(sum, input, weight);
}

INLINE f32s add_row_term(f32s sum, int32_t term) {
    (void)term;
    return sum;
}

INLINE void finish_tile(const tile *at, const f32s *sums) {
    UNROLLED
    for (size_t i = 0; i < at->rows * at->vectors; i++)
        store_words(at, i, f32_bits(f32_clamp(sums[i], at->epilogue->range)));
}

#include "kernels/generic/products.h"
#include "kernels/generic/winograd.h"

#define F32_KERNELS                                                                                \
    { PRODUCT_KERNELS("f32", 1), patch_to_planes, planes_to_block, KERNEL_NAME("winograd_f32") }

#endif
