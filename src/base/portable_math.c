#include "base/portable_math.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

float midge_portable_exp(float x) {
    if (x < -104.0f)
        return 0.0f;
    if (x > 88.72283f)
        return INFINITY;

    // exp(x) = 2^k exp(r) with |r| < ln 2, where 18 terms of the series reach double precision.
    const double ln2 = 0.6931471805599453;
    const int32_t k = (int32_t)((double)x / ln2);
    const double r = (double)x - k * ln2;
    double series = 1.0;
    for (int term = 18; term > 0; term--)
        series = 1.0 + series * r / term;

    const uint64_t power_bits = (uint64_t)(1023 + k) << 52;
    double power;
    memcpy(&power, &power_bits, sizeof power);
    return (float)(series * power);
}
