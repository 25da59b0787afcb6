// The operations of portable/long_lanes.h, for SIMD128.

#ifndef MIDGE_KERNELS_SIMD128_LONG_LANES_H
#define MIDGE_KERNELS_SIMD128_LONG_LANES_H

typedef struct {
    v128_t first;
    v128_t second;
} longs;

INLINE longs longs_from_halves(i32s low, i32s high) {
    return (longs){i32_zip(low, high, 0), i32_zip(low, high, 1)};
}

INLINE longs add_shifted_products(longs sum, i32s a, i32s b, uint32_t bits) {
    return (longs){
        wasm_i64x2_add(sum.first, wasm_i64x2_shl(wasm_i64x2_extmul_low_i32x4(a, b), bits)),
        wasm_i64x2_add(sum.second, wasm_i64x2_shl(wasm_i64x2_extmul_high_i32x4(a, b), bits))};
}

INLINE longs longs_multiply_add(longs sum, i32s a, i32s b) {
    return add_shifted_products(sum, a, b, 0);
}

INLINE longs longs_multiply_add_256(longs sum, i32s a, i32s b) {
    return add_shifted_products(sum, a, b, 8);
}

INLINE i32s longs_high_halves(longs a) {
    return wasm_i32x4_shuffle(a.first, a.second, 1, 3, 5, 7);
}

INLINE i32s add_halves(i32s sums, i32s halves) {
    return i32_add(sums, wasm_i32x4_extadd_pairwise_i16x8(halves));
}

INLINE void store_clamped_16(int16_t *to, i32s values, size_t count, midge_q16 format) {
    const i32s clamped = i32_min(i32_max(values, i32_splat(format.min)), i32_splat(format.max));
    store_part(to, wasm_i16x8_narrow_i32x4(clamped, clamped), count * sizeof *to);
}

INLINE i32s gather_neighbours(const int16_t *table, i32s indices) {
    return (i32s){load_word(table + indices[0]), load_word(table + indices[1]),
                  load_word(table + indices[2]), load_word(table + indices[3])};
}

#endif
