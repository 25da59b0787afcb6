// How kernels read and write single elements.
//
// int8 and uint8 ("q8") share all their code. Flipping the top bit of an int8 adds 128 to it and
// makes it a uint8, so both are handled as uint8, with the zero point moved to match.

#ifndef MIDGE_NUMERIC_ELEMENT_H
#define MIDGE_NUMERIC_ELEMENT_H

#include <float.h>
#include <math.h>

#include "base/common.h"

typedef struct midge_q8 {
    uint8_t flip;       // 0x80 for int8, 0 for uint8.
    uint8_t zero_point; // The zero point, `min` and `max` are all uint8 values, after flipping.
    uint8_t min;
    uint8_t max;
} midge_q8;

// The element less its zero point.
static inline int32_t midge_q8_load(uint8_t element, midge_q8 format) {
    return (element ^ format.flip) - format.zero_point;
}

// The zero point of an int8 tensor, as the file has it.
static inline int32_t midge_q8_signed_zero_point(midge_q8 format) {
    return format.zero_point + INT8_MIN;
}

// The value plus the zero point, clamped.
static inline uint8_t midge_q8_store(int32_t value, midge_q8 format) {
    value = midge_clamp(value, format.min - format.zero_point, format.max - format.zero_point);
    return (uint8_t)((value + format.zero_point) ^ format.flip);
}

// Like midge_q8_store, for a whole number of any size held in a float. NaN gives the zero point.
static inline uint8_t midge_q8_store_float(float whole, midge_q8 format) {
    if (whole >= -255.0f && whole <= 255.0f)
        return midge_q8_store((int32_t)whole, format);
    return midge_q8_store(255 * ((whole > 0.0f) - (whole < 0.0f)), format);
}

// int16 ("q16"). Most operators need its zero point to be 0.
typedef struct midge_q16 {
    int16_t zero_point;
    int16_t min;
    int16_t max;
} midge_q16;

static inline int16_t midge_q16_store(int32_t value, midge_q16 format) {
    value = midge_clamp(value, format.min - format.zero_point, format.max - format.zero_point);
    return (int16_t)(value + format.zero_point);
}

static inline int16_t midge_q16_store_float(float whole, midge_q16 format) {
    if (whole >= -65535.0f && whole <= 65535.0f)
        return midge_q16_store((int32_t)whole, format);
    return midge_q16_store(65535 * ((whole > 0.0f) - (whole < 0.0f)), format);
}

// The bounds of a fused activation.
typedef struct midge_range {
    float min;
    float max;
} midge_range;

// Whether a bound lets every finite value pass.
static inline bool midge_is_unbounded(float bound) {
    return bound <= -FLT_MAX || bound >= FLT_MAX;
}

// For floats of any width. Unlike MIDGE_MAX and MIDGE_MIN, they give NaN if either value is NaN.
#define MIDGE_MAXIMUM(a, b) ((a) > (b) || isnan(a) ? (a) : (b))
#define MIDGE_MINIMUM(a, b) ((a) < (b) || isnan(a) ? (a) : (b))

// NaN stays NaN.
static inline float midge_range_clamp(float value, midge_range range) {
    value = value < range.min ? range.min : value;
    return value > range.max ? range.max : value;
}

#endif
