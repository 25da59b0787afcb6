// Exact rescaling for instruction sets that multiply alternate lanes into 64 bits.
//
// The two roundings of midge_rescale merge into one addition, because a floor of a floor is a
// floor:
//
//     result = high 32 bits of (x * mantissa + rounding - (x < 0 ? 2^31 : 0)) >> right
//
// A multiplier of a half or more rounds only once. For such a multiplier, x is shifted left first,
// and the term for x < 0 is left out.

#ifndef MIDGE_KERNELS_GENERIC_WIDE_RESCALER_H
#define MIDGE_KERNELS_GENERIC_WIDE_RESCALER_H

// The vectors of a rescaler.
enum { MANTISSAS, RIGHT_SHIFTS, EVEN_ROUNDINGS, ODD_ROUNDINGS, LEFT_SHIFTS, RESCALER_VECTORS };

enum {
    // These limits prevent overflow. Any result that they change is far outside 8 bits anyway.
    MAX_LEFT_SHIFT = 11,
    MAX_BEFORE_LEFT_SHIFT = 1 << 19,
};

typedef struct {
    int32_t right_shift;
    int32_t left_shift;
    int64_t rounding;
} lane_rescaler;

INLINE lane_rescaler lane_rescaler_of(midge_multiplier multiplier) {
    const int32_t exponent = multiplier.mantissa ? multiplier.exponent : -1;
    return (lane_rescaler){
        MIDGE_MAX(-exponent - 1, 0),
        midge_clamp(exponent + 1, 0, MAX_LEFT_SHIFT),
        exponent < 0 ? ((int64_t)1 << 30) + ((int64_t)1 << (30 - exponent)) : (int64_t)1 << 31,
    };
}

static inline void pack_rescaler(const midge_multiplier *multipliers, uint8_t *rescaler) {
    int32_t words[RESCALER_VECTORS][LANES];
    for (size_t i = 0; i < LANES; i++) {
        const lane_rescaler lane = lane_rescaler_of(multipliers[i]);
        words[MANTISSAS][i] = multipliers[i].mantissa;
        words[RIGHT_SHIFTS][i] = lane.right_shift;
        words[LEFT_SHIFTS][i] = lane.left_shift;
        memcpy(&words[EVEN_ROUNDINGS + i % 2][i - i % 2], &lane.rounding, sizeof lane.rounding);
    }
    memcpy(rescaler, words, sizeof words);
}

INLINE void splat_rescaler(midge_multiplier multiplier, uint8_t *rescaler) {
    const lane_rescaler lane = lane_rescaler_of(multiplier);
    const i32s vectors[RESCALER_VECTORS] = {
        [MANTISSAS] = i32_splat(multiplier.mantissa), [RIGHT_SHIFTS] = i32_splat(lane.right_shift),
        [EVEN_ROUNDINGS] = i64_splat(lane.rounding),  [ODD_ROUNDINGS] = i64_splat(lane.rounding),
        [LEFT_SHIFTS] = i32_splat(lane.left_shift),
    };
    UNROLLED
    for (size_t part = 0; part < RESCALER_VECTORS; part++)
        i32_store(rescaler + part * VECTOR_BYTES, vectors[part]);
}

INLINE i32s rescaler_part(const uint8_t *rescaler, size_t part) {
    return i32_load(rescaler + part * VECTOR_BYTES);
}

// The vector form of midge_rescale. With a multiplier of a half or more, a result that needs over 9
// bits may be inexact. It is still out of range with the same sign, so it saturates alike.
INLINE i32s rescale(i32s x, const uint8_t *rescaler, midge_rescaling rescaling) {
    i32s signs = x;
    if (rescaling == MIDGE_RESCALE_GENERAL) {
        const i32s left = rescaler_part(rescaler, LEFT_SHIFTS);
        const i32s is_large = i32_sub(i32_splat(0), left);
        const i32s bounded = i32_min(i32_max(x, i32_splat(-MAX_BEFORE_LEFT_SHIFT)),
                                     i32_splat(MAX_BEFORE_LEFT_SHIFT));
        signs = i32_where_negative(is_large, i32_splat(0), x);
        x = i32_where_negative(is_large, i32_shift_left(bounded, left), x);
    }
    const i32s mantissas = rescaler_part(rescaler, MANTISSAS);
    i32s even = i64_add(i64_multiply_even(x, mantissas), rescaler_part(rescaler, EVEN_ROUNDINGS));
    i32s odd = i64_add(i64_multiply_even(i32_odd_lanes(x), i32_odd_lanes(mantissas)),
                       rescaler_part(rescaler, ODD_ROUNDINGS));
    if (rescaling != MIDGE_RESCALE_RECTIFIED) {
        const i32s sign_bit = i64_splat((int64_t)1 << 31);
        even = i64_sub(even, i32_and(signs, sign_bit));
        odd = i64_sub(odd, i32_and(i32_odd_lanes(signs), sign_bit));
    }
    return i32_shift_right(i64_high_halves(even, odd), rescaler_part(rescaler, RIGHT_SHIFTS));
}

#endif
