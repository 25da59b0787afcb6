// The float kernels.

#ifndef MIDGE_KERNELS_GENERIC_F32_H
#define MIDGE_KERNELS_GENERIC_F32_H

#include "kernels/generic/tile.h"

typedef f32s words;

enum { HEADER_WORDS = 1, OUTPUT_BYTES = sizeof(float) };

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

INLINE f32s f32_clamp(f32s value, midge_range range) {
    return f32_min(f32_splat(range.max), f32_max(f32_splat(range.min), value));
}

INLINE f32s load_floats(const void *from, size_t count) {
    return count == LANES ? load_words(from)
                          : f32_from_bits(load_part(from, count * sizeof(float)));
}

INLINE void store_floats(void *to, f32s value, size_t count) {
    if (count == LANES)
        i32_store(to, f32_bits(value));
    else
        store_part(to, f32_bits(value), count * sizeof(float));
}

INLINE void finish_tile(const tile *at, const f32s *sums) {
    UNROLLED
    for (size_t i = 0; i < at->rows * at->vectors; i++) {
        const size_t row = i / at->vectors, vector = i % at->vectors;
        store_floats(at->output + row * at->output_stride + vector * VECTOR_BYTES,
                     f32_clamp(sums[i], at->epilogue->f32), lanes_in_use(at, vector));
    }
}

#include "kernels/generic/products.h"

static void add(const float *a, const float *b, float *output, size_t count, midge_range range) {
    for (size_t i = 0; i < count; i += LANES) {
        const size_t lanes = MIDGE_MIN(count - i, LANES);
        const f32s sum = f32_add(load_floats(a + i, lanes), load_floats(b + i, lanes));
        store_floats(output + i, f32_clamp(sum, range), lanes);
    }
}

#define F32_KERNELS                                                                                \
    { .products = PRODUCT_KERNELS("f32", 1), .add = add, .add_name = KERNEL_NAME("add_f32"), }

#endif
