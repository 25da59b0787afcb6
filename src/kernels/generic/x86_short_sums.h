// The vector operations that short sums need, for AVX2 and AVX-512. A *pair* is the two bytes of a
// 16-bit lane.

#ifndef MIDGE_KERNELS_GENERIC_X86_SHORT_SUMS_H
#define MIDGE_KERNELS_GENERIC_X86_SHORT_SUMS_H

typedef int16_t i16s __attribute__((vector_size(VECTOR_BYTES)));

enum { WEIGHT_OFFSET = 0 }; // What add_pair_products subtracts from each weight.

// Instructions for each vector of columns. See short_sum_costs.h.
enum {
    SHORT_STEP_COST = 4,  // For each row: two multiplications and two additions.
    STRETCH_COST = 3,     // For each row: widening the short sums, adding them and storing them.
    CENTRE_STEP_COST = 6, // Multiplying the centre, less the ordinary gemm's widening.
    OUTLIER_COST = 8,
};

// Saturates the 16-bit lanes of both vectors to signed bytes.
INLINE i32s saturate_to_bytes(i32s first, i32s second) {
    return i64_unzip(ON_INTEGERS(packs_epi16, first, second));
}

// a + b for each pair of signed bytes.
INLINE i32s pair_sums(i32s bytes) {
    return ON_INTEGERS(maddubs_epi16, X86(set1_epi8)(1), bytes);
}

// |a| + |b| for each pair of signed bytes.
INLINE i32s pair_magnitudes(i32s bytes) {
    return ON_INTEGERS(maddubs_epi16, X86(abs_epi8)((raw)bytes), X86(set1_epi8)(1));
}

// a * a + b * b for each pair of signed bytes, neither of which is -128.
INLINE i32s pair_squares(i32s bytes) {
    const raw magnitudes = X86(abs_epi8)((raw)bytes);
    return ON_INTEGERS(maddubs_epi16, magnitudes, magnitudes);
}

INLINE i32s u16_add_saturating(i32s a, i32s b) {
    return ON_INTEGERS(adds_epu16, a, b);
}

// Sets bit 2 * i for each 16-bit lane i of a comparison that is true.
INLINE uint64_t true_pairs(i32s comparison) {
#if LANES == 8
    return (uint32_t)_mm256_movemask_epi8((raw)comparison) & 0x55555555u;
#else
    return _mm512_movepi8_mask((raw)comparison) & 0x5555555555555555u;
#endif
}

// Adds the products of each pair of unsigned weights and signed inputs to a 16-bit sum, which may
// wrap around. The two products must add up to an int16.
INLINE i16s add_pair_products(i16s sums, i32s weights, i32s inputs) {
    // With an intrinsic for the addition, GCC copies sums from register to register.
    __asm__("vpaddw {%1, %0, %0|%0, %0, %1}"
            : "+v"(sums)
            : "v"(ON_INTEGERS(maddubs_epi16, weights, inputs)));
    return sums;
}

// Adds both signed halves of each word of `halves` to `sums`.
INLINE i32s add_halves(i32s sums, i16s halves) {
    return i32_add(sums, ON_INTEGERS(madd_epi16, halves, X86(set1_epi16)(1)));
}

#endif
