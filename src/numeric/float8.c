#include "numeric/float8.h"

#include <math.h>

enum { SIGN_BIT = 0x80, NAN_BITS = 0x7F };

typedef struct {
    int fraction_bits;
    int least_exponent; // The smallest value above zero is 2 to this power.
    int overflow;       // The bits that follow those of the largest finite value.
} float8_layout;

static float8_layout layout_of(midge_type type) {
    return type == MIDGE_FLOAT8_E5M2 ? (float8_layout){2, -16, 0x7C}
                                     : (float8_layout){3, -9, NAN_BITS};
}

float midge_float8_to_float(midge_type type, uint8_t bits) {
    const float8_layout format = layout_of(type);
    const int code = bits & ~SIGN_BIT;
    const int doublings = MIDGE_MAX((code >> format.fraction_bits) - 1, 0);
    const int significand = code - (doublings << format.fraction_bits);
    float magnitude = ldexpf((float)significand, format.least_exponent + doublings);
    if (code >= format.overflow)
        magnitude = code == format.overflow && code != NAN_BITS ? INFINITY : NAN;
    return bits & SIGN_BIT ? -magnitude : magnitude;
}

uint8_t midge_float_to_float8(midge_type type, float value) {
    const float8_layout format = layout_of(type);
    const int sign = signbit(value) ? SIGN_BIT : 0;
    if (!isfinite(value))
        return (uint8_t)(sign | (isnan(value) ? NAN_BITS : format.overflow));
    if (value == 0.0f)
        return (uint8_t)sign;
    const int doublings =
        MIDGE_MAX(ilogbf(value) - format.fraction_bits - format.least_exponent, 0);
    const int significand = (int)rintf(ldexpf(fabsf(value), -format.least_exponent - doublings));
    const int code = (doublings << format.fraction_bits) + significand;
    return (uint8_t)(sign | MIDGE_MIN(code, format.overflow));
}
