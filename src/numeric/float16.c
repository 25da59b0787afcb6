#include "numeric/float16.h"

#include <string.h>

static uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint32_t shift_right_to_even(uint32_t value, uint32_t shift) {
    return (value + (1u << (shift - 1)) - 1 + (value >> shift & 1)) >> shift;
}

float midge_float16_to_float(uint16_t bits) {
    const uint32_t exponent = bits >> 10 & 0x1F;
    const uint32_t fraction = bits & 0x3FF;
    const uint32_t rebiased = exponent == 0x1F ? 0xFF : exponent + (127 - 15);
    const float magnitude =
        exponent ? float_of(rebiased << 23 | fraction << 13) : (float)fraction * 0x1p-24f;
    return bits & 0x8000 ? -magnitude : magnitude;
}

uint16_t midge_float_to_float16(float value) {
    const uint32_t sign = bits_of(value) >> 16 & 0x8000;
    const uint32_t magnitude = bits_of(value) & INT32_MAX;
    if (magnitude > 0x7F800000)
        return (uint16_t)(sign | 0x7E00);
    // For a subnormal result, adding 0.5 rounds the value and leaves its fraction in the lowest
    // bits.
    if (magnitude < bits_of(0x1p-14f))
        return (uint16_t)(sign | (bits_of(float_of(magnitude) + 0.5f) - bits_of(0.5f)));
    const uint32_t rounded = shift_right_to_even(magnitude - ((127 - 15) << 23), 13);
    return (uint16_t)(sign | MIDGE_MIN(rounded, 0x7C00));
}

float midge_bfloat16_to_float(uint16_t bits) {
    return float_of((uint32_t)bits << 16);
}

uint16_t midge_float_to_bfloat16(float value) {
    const uint32_t bits = bits_of(value);
    const bool is_nan = (bits & INT32_MAX) > 0x7F800000;
    return (uint16_t)(is_nan ? bits >> 16 | 0x40 : shift_right_to_even(bits, 16));
}
