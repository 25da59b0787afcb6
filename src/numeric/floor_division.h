// Division of floats that rounds down, and its remainder, which has the divisor's sign.

#ifndef MIDGE_NUMERIC_FLOOR_DIVISION_H
#define MIDGE_NUMERIC_FLOOR_DIVISION_H

#include <math.h>

// Divides in double, because a float quotient could round up to the next whole number.
static inline float midge_floor_div(float a, float b) {
    return (float)floor((double)a / (double)b);
}

static inline float midge_floor_mod(float a, float b) {
    const float remainder = fmodf(a, b);
    return remainder != 0.0f && (remainder < 0.0f) != (b < 0.0f) ? remainder + b : remainder;
}

#endif
