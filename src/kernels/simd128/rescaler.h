// The rescaling of portable/vector.h, for SIMD128. It cannot shift each lane by an amount of its
// own, so both shifts are multiplications by powers of two.

#ifndef MIDGE_KERNELS_SIMD128_RESCALER_H
#define MIDGE_KERNELS_SIMD128_RESCALER_H

// The vectors of a rescaler. A right factor has 31 bits after the point, so its 1 is INT32_MAX.
enum { MANTISSAS, RIGHT_FACTORS, LEFT_FACTORS, LEFT_LIMITS, RESCALER_VECTORS };

static inline void pack_rescaler(const midge_multiplier *multipliers, uint8_t *rescaler) {
    uint32_t words[RESCALER_VECTORS][LANES];
    for (size_t i = 0; i < LANES; i++) {
        const int32_t exponent = multipliers[i].exponent, left = MIDGE_MAX(exponent, 0);
        words[MANTISSAS][i] = (uint32_t)multipliers[i].mantissa;
        words[RIGHT_FACTORS][i] = exponent < 0 ? 1u << (31 + exponent) : INT32_MAX;
        words[LEFT_FACTORS][i] = 1u << left;
        words[LEFT_LIMITS][i] = (uint32_t)INT32_MAX >> left;
    }
    memcpy(rescaler, words, sizeof words);
}

static inline void splat_rescaler(midge_multiplier multiplier, uint8_t *rescaler) {
    const midge_multiplier lanes[LANES] = {multiplier, multiplier, multiplier, multiplier};
    pack_rescaler(lanes, rescaler);
}

INLINE i32s rescaler_part(const uint8_t *rescaler, size_t part) {
    return i32_load(rescaler + part * VECTOR_BYTES);
}

// a * b / 2^31, with ties rounded up.
INLINE i32s high_product(i32s a, i32s b) {
    const i32s half = wasm_i64x2_const_splat(1 << 30);
    const i32s low = wasm_u64x2_shr(wasm_i64x2_add(wasm_i64x2_extmul_low_i32x4(a, b), half), 31);
    const i32s high = wasm_u64x2_shr(wasm_i64x2_add(wasm_i64x2_extmul_high_i32x4(a, b), half), 31);
    return wasm_i32x4_shuffle(low, high, 0, 2, 4, 6);
}

INLINE i32s rescale(i32s x, const uint8_t *rescaler, midge_rescaling rescaling) {
    const i32s right = rescaler_part(rescaler, RIGHT_FACTORS);
    if (rescaling == MIDGE_RESCALE_GENERAL) {
        const i32s limit = rescaler_part(rescaler, LEFT_LIMITS);
        const i32s shifted =
            i32_multiply(i32_max(x, ~limit), rescaler_part(rescaler, LEFT_FACTORS));
        x = i32_where_less(limit, x, i32_splat(INT32_MAX), shifted);
    }
    x = high_product(x, rescaler_part(rescaler, MANTISSAS));
    // Subtracting 1 from negative values makes the right shift round ties away from 0.
    if (rescaling == MIDGE_RESCALE_SIGNED)
        x = i32_add(x, x >> 31);
    else if (rescaling == MIDGE_RESCALE_GENERAL)
        x = i32_add(x, (x >> 31) & (right < INT32_MAX));
    return high_product(x, right);
}

#endif
