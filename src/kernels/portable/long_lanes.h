// Vectors of 64-bit sums, and the other operations that only generic/quantized_rows.h needs. This
// is also their specification.

#ifndef MIDGE_KERNELS_PORTABLE_LONG_LANES_H
#define MIDGE_KERNELS_PORTABLE_LONG_LANES_H

// It has as many lanes as i32s. No operation on it may overflow.
typedef struct {
    int64_t lanes[LANES];
} longs;

INLINE longs longs_from_halves(i32s low, i32s high) {
    RETURN_LANES(longs, high.lanes[i] * ((int64_t)1 << 32) + (uint32_t)low.lanes[i]);
}

INLINE longs longs_multiply_add(longs sum, i32s a, i32s b) {
    RETURN_LANES(longs, sum.lanes[i] + (int64_t)a.lanes[i] * b.lanes[i]);
}

// sum + 256 * a * b.
INLINE longs longs_multiply_add_256(longs sum, i32s a, i32s b) {
    RETURN_LANES(longs, sum.lanes[i] + (int64_t)a.lanes[i] * b.lanes[i] * 256);
}

INLINE i32s longs_high_halves(longs a) {
    RETURN_LANES(i32s, (int32_t)(a.lanes[i] >> 32));
}

// Adds both int16 of each word to that lane's sum.
INLINE i32s add_halves(i32s sums, i32s halves) {
    return dot(sums, halves, i32_splat(0x00010001));
}

// Stores the first `count` lanes as int16, clamped to the format's bounds.
INLINE void store_clamped_16(int16_t *to, i32s values, size_t count, midge_q16 format) {
    for (size_t i = 0; i < count; i++)
        to[i] = (int16_t)midge_clamp(values.lanes[i], format.min, format.max);
}

// Each lane gets table[index] in its low half, and table[index + 1] in its high half.
INLINE i32s gather_neighbours(const int16_t *table, i32s indices) {
    RETURN_LANES(i32s, load_word(table + indices.lanes[i]));
}

#endif
