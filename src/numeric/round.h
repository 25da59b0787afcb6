// Rounding to the nearest integer, with halves away from zero. Midge never calls libm's round,
// because MinGW's version rounds the largest number below 0.5 up to 1.

#ifndef MIDGE_NUMERIC_ROUND_H
#define MIDGE_NUMERIC_ROUND_H

#include <math.h>

static inline double midge_round(double x) {
    const double whole = trunc(x);
    return fabs(x - whole) >= 0.5 ? whole + copysign(1.0, x) : whole;
}

static inline float midge_roundf(float x) {
    const float whole = truncf(x);
    return fabsf(x - whole) >= 0.5f ? whole + copysignf(1.0f, x) : whole;
}

#endif
