// The operations of portable/long_lanes.h, for AVX2 and AVX-512.

#ifndef MIDGE_KERNELS_GENERIC_X86_LONG_LANES_H
#define MIDGE_KERNELS_GENERIC_X86_LONG_LANES_H

typedef struct {
    i32s even;
    i32s odd;
} longs;

INLINE i32s shift_longs_left(i32s a, int bits) {
    return (i32s)X86(sll_epi64)((raw)a, _mm_cvtsi32_si128(bits));
}

INLINE longs longs_from_halves(i32s low, i32s high) {
    return (longs){i64_high_halves(shift_longs_left(low, 32), shift_longs_left(high, 32)),
                   i64_high_halves(low, high)};
}

INLINE i32s multiply_odd(i32s a, i32s b) {
    return i64_multiply_even(i32_odd_lanes(a), i32_odd_lanes(b));
}

INLINE longs longs_multiply_add(longs sum, i32s a, i32s b) {
    return (longs){i64_add(sum.even, i64_multiply_even(a, b)),
                   i64_add(sum.odd, multiply_odd(a, b))};
}

INLINE longs longs_multiply_add_256(longs sum, i32s a, i32s b) {
    return (longs){i64_add(sum.even, shift_longs_left(i64_multiply_even(a, b), 8)),
                   i64_add(sum.odd, shift_longs_left(multiply_odd(a, b), 8))};
}

INLINE i32s longs_high_halves(longs a) {
    return i64_high_halves(a.even, a.odd);
}

INLINE i32s add_halves(i32s sums, i32s halves) {
    return dot(sums, halves, i32_splat(0x00010001));
}

INLINE void store_clamped_16(int16_t *to, i32s values, size_t count, midge_q16 format) {
    const raw clamped = (raw)i32_min(i32_max(values, i32_splat(format.min)), i32_splat(format.max));
#if LANES == 16
    _mm256_mask_storeu_epi16(to, (__mmask16)first_bytes(count), _mm512_cvtepi32_epi16(clamped));
#else
    const __m128i halves =
        _mm_packs_epi32(_mm256_castsi256_si128(clamped), _mm256_extracti128_si256(clamped, 1));
    copy_short(to, &halves, count * sizeof *to, sizeof halves);
#endif
}

#if LANES == 16
#define HAS_LOOK_UP_HALVES

// Looks up each 16-bit lane, modulo `entries`, in a table of 256 or 512 entries. A permutation
// takes 64 of them, and the higher bits of the index then choose among the results. That is several
// times as fast as a gather.
INLINE i32s look_up_halves(i32s indices, const int16_t *table, size_t entries) {
    const size_t bits = entries == 512 ? 3 : 2;
    raw found[8];
    UNROLLED
    for (size_t i = 0; i < entries / 64; i++)
        found[i] = _mm512_permutex2var_epi16((raw)i32_load(table + 64 * i), (raw)indices,
                                             (raw)i32_load(table + 64 * i + 32));
    UNROLLED
    for (size_t bit = 0; bit < bits; bit++) {
        const __mmask32 is_set =
            _mm512_test_epi16_mask((raw)indices, _mm512_set1_epi16((int16_t)(64 << bit)));
        UNROLLED
        for (size_t i = 0; i < entries / 128 >> bit; i++)
            found[i] = _mm512_mask_blend_epi16(is_set, found[2 * i], found[2 * i + 1]);
    }
    return (i32s)found[0];
}
#endif

INLINE i32s gather_neighbours(const int16_t *table, i32s indices) {
#if LANES == 16
    return (i32s)_mm512_i32gather_epi32((raw)indices, table, 2);
#else
    return (i32s)_mm256_i32gather_epi32((const void *)table, (raw)indices, 2);
#endif
}

#endif
