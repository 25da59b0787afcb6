// The logistic function and tanh of an integer LSTM. They have the bits of the series in
// numeric/activation_q16.c, whose roundings they merge.

#include "kernels/mcu/arrays.h"
#include "kernels/mcu/scalar.h"

// In Q0.15.
enum { EXP_OF_MINUS_EIGHTH = 28918, ONE_THIRD = 10923 };
// exp(-1/4), exp(-1/2) and so on up to exp(-8), and then 0 for all that is smaller.
static const int16_t decays[] = {25520, 19875, 12055, 4435, 600, 11, 0};
// In Q2.13: 48/17 - 32/17 d is the first estimate of 1 / d.
enum { FIRST_ESTIMATE = 23130, ESTIMATE_SLOPE = -15420 };

#if MIDGE_MCU_KERNELS == MIDGE_MCU_HELIUM

// Eight values at a time. VQRDMULH is midge_multiply_q15.

#include <arm_mve.h>

// Choices are made with masks, since GCC 12 can crash on a comparison of integer vectors.
static MIDGE_ALWAYS_INLINE int16x8_t by_mask(int16x8_t mask, int16x8_t set, int16x8_t clear) {
    return clear ^ ((set ^ clear) & mask);
}

static MIDGE_ALWAYS_INLINE int16x8_t where_not_zero(int16x8_t x) {
    return vshrq_n_s16(x | vnegq_s16(x), 15);
}

// 2 / (1 + exp(-|x|)) in Q2.13, for x other than 0.
static MIDGE_ALWAYS_INLINE int16x8_t twice_logistic(int16x8_t x, int32_t integer_bits) {
    const int16x8_t below = (int16x8_t)vqsubq_n_u16((uint16x8_t)vabsq_s16(x), 1);
    const int16x8_t d = vdupq_n_s16((int16_t)((1 << 12) - (1 << integer_bits))) -
                        (vshlq_r_s16(below, integer_bits) & vdupq_n_s16(0x1FFF));
    const int16x8_t d2 = vqrdmulhq_s16(d, d);
    const int16x8_t cubic = vqrdmulhq_s16(d2, d) + vrshrq_n_s16(vqrdmulhq_s16(d2, d2), 2);
    const int16x8_t tail = vrhaddq_s16(d2, vqrdmulhq_n_s16(cubic, ONE_THIRD));
    int16x8_t decay =
        vqaddq_n_s16(vqrdmulhq_n_s16(d + tail, EXP_OF_MINUS_EIGHTH), EXP_OF_MINUS_EIGHTH);

    int16x8_t quarters = vminq_s16(vshlq_r_s16(below, integer_bits - 13), vdupq_n_s16(64));
    const int16_t *factor = decays;
    for (uint32_t most = vmaxavq_s16(0, quarters); most; most >>= 1) {
        const int16x8_t is_odd = vshrq_n_s16(vshlq_n_s16(quarters, 15), 15);
        decay = by_mask(is_odd, vqrdmulhq_n_s16(decay, *factor++), decay);
        quarters = vshrq_n_s16(quarters, 1);
    }

    const int16x8_t half = vaddq_n_s16(vshrq_n_s16(decay, 1), 1 << 14);
    int16x8_t estimate = vaddq_n_s16(vqrdmulhq_n_s16(half, ESTIMATE_SLOPE), FIRST_ESTIMATE);
    for (int i = 0; i < 3; i++) {
        const int16x8_t error = vdupq_n_s16(1 << 13) - vqrdmulhq_s16(half, estimate);
        estimate += vshlq_n_s16(vqrdmulhq_s16(estimate, error), 2);
    }
    return estimate;
}

void midge_mcu_logistic(int16_t *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i += 8) {
        const int16x8_t x = vldrhq_z_s16(values + i, vctp16q(count - i));
        const int16x8_t upper = vqshlq_n_s16(twice_logistic(x, 3), 1);
        const int16x8_t result = upper ^ (vshrq_n_s16(x, 15) & vdupq_n_s16(INT16_MAX));
        vstrhq_p_s16(values + i, by_mask(where_not_zero(x), result, vdupq_n_s16(1 << 14)),
                     vctp16q(count - i));
    }
}

void midge_mcu_tanh(const int16_t *input, int32_t integer_bits, uint32_t count, int16_t *output) {
    for (uint32_t i = 0; i < count; i += 8) {
        const int16x8_t x = vldrhq_z_s16(input + i, vctp16q(count - i)), sign = vshrq_n_s16(x, 15);
        const int16x8_t magnitude =
            vqshlq_n_s16(vsubq_n_s16(twice_logistic(x, integer_bits + 1), 1 << 13), 2);
        vstrhq_p_s16(output + i, ((magnitude ^ sign) - sign) & where_not_zero(x),
                     vctp16q(count - i));
    }
}

#else

enum { HIGH = 1 << 17 };

// start + midge_multiply_q15(a, b / HIGH), where `b` is a multiple of HIGH.
static MIDGE_ALWAYS_INLINE int32_t add_product(int32_t start, int32_t a, int32_t b) {
#if MIDGE_MCU_KERNELS == MIDGE_MCU_DSP
    return scalar_multiply_high(a, b, start);
#else
    return start + midge_multiply_q15(a, b >> 17);
#endif
}

// midge_multiply_q15 by a constant from 0 to 2^15.
static MIDGE_ALWAYS_INLINE int32_t times_constant(int32_t value, int32_t factor) {
    return factor < 1 << 14 ? add_product(0, value, factor * HIGH)
                            : add_product(value, value, (factor - (1 << 15)) * HIGH);
}

static MIDGE_ALWAYS_INLINE int32_t decay_by_bit(int32_t value, int32_t below, int32_t bit) {
    return below & 1 << (13 + bit) ? times_constant(value, decays[bit]) : value;
}

// A step of Newton's method for 1 / d.
static MIDGE_ALWAYS_INLINE int32_t refine_reciprocal(int32_t estimate, int32_t d) {
    const int32_t error = ((1 << 30) + (1 << 16) - 4 - d * 4 * estimate) & -HIGH;
    return estimate + add_product(0, estimate, error) * 4;
}

// 2 / (1 + exp(-|x|)) in Q2.13, for x other than 0.
static MIDGE_ALWAYS_INLINE int32_t twice_logistic(int32_t x, int32_t integer_bits) {
    const int32_t below = (x < 0 ? ~x : x - 1) << integer_bits; // Bit 13 is a quarter.
    const int32_t d = (1 << 12) - (1 << integer_bits) - (below & 0x1FFF);
    const int32_t d2 = add_product(0, d, d * HIGH);
    const int32_t cubic = add_product((d2 * d2 + (5 << 14)) >> 17, d2, d * HIGH);
    const int32_t tail = add_product(d2 + 1, cubic, ONE_THIRD * HIGH) >> 1;
    int32_t decay =
        scalar_saturate_int16(times_constant(d + tail + (1 << 15), EXP_OF_MINUS_EIGHTH));

    decay = decay_by_bit(decay_by_bit(decay, below, 0), below, 1);
    if (below >> 15) {
        decay = decay_by_bit(decay_by_bit(decay, below, 2), below, 3);
        if (below >> 17)
            decay = below >> 19 ? 0 : decay_by_bit(decay_by_bit(decay, below, 4), below, 5);
    }

    const int32_t half = (decay >> 1) + (1 << 14);
    const int32_t estimate = add_product(FIRST_ESTIMATE, half, ESTIMATE_SLOPE * HIGH);
    return refine_reciprocal(refine_reciprocal(refine_reciprocal(estimate, half), half), half);
}

void midge_mcu_logistic(int16_t *values, uint32_t count) {
    const int16_t *end = values + count;
    do {
        const int32_t x = *values;
        const int32_t upper = x ? scalar_saturate_int16(twice_logistic(x, 3) * 2) : 1 << 14;
        *values++ = (int16_t)(upper ^ (int32_t)((uint32_t)(x >> 31) >> 17));
    } while (values != end);
}

void midge_mcu_tanh(const int16_t *input, int32_t integer_bits, uint32_t count, int16_t *output) {
    const int16_t *end = input + count;
    do {
        const int32_t x = *input++;
        const int32_t magnitude =
            x ? scalar_saturate_int16((twice_logistic(x, integer_bits + 1) - (1 << 13)) * 4) : 0;
        *output++ = (int16_t)(x < 0 ? -magnitude : magnitude);
    } while (input != end);
}

#endif
