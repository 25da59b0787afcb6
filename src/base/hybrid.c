#include "base/hybrid.h"

#include <math.h>

#include "base/round.h"

// The least and greatest of the values and 0. Both are NaN if a value is not finite.
static midge_range find_range(const float *values, size_t count, size_t stride) {
    midge_range range = {0.0f, 0.0f};
    for (size_t i = 0; i < count; i++) {
        const float value = values[i * stride];
        if (!isfinite(value))
            return (midge_range){NAN, NAN};
        range.min = MIDGE_MIN(range.min, value);
        range.max = MIDGE_MAX(range.max, value);
    }
    return range;
}

// The zero point is measured from the end of the range that is nearer to 0, which loses less.
static midge_row_format asymmetric_format(midge_range range) {
    const double scale = ((double)range.max - (double)range.min) / UINT8_MAX;
    const double below = -(double)range.min / scale;
    const double above = (double)range.max / scale;
    const double zero_point =
        below - INT8_MIN < above + INT8_MAX ? INT8_MIN + below : INT8_MAX - above;
    return (midge_row_format){(float)scale, (int32_t)midge_round(zero_point)};
}

midge_row_format midge_row_format_for(midge_range range, bool asymmetric, float *factor) {
    const float magnitude = MIDGE_MAX(-range.min, range.max);
    midge_row_format format = {magnitude == 0.0f ? 1.0f : magnitude / INT8_MAX, 0};
    *factor = 0.0f;
    if (magnitude > 0.0f) {
        format = asymmetric ? asymmetric_format(range) : format;
        *factor = asymmetric ? 1.0f / format.scale : INT8_MAX / magnitude;
    }
    return format;
}

midge_row_format midge_quantize_row(const float *values, size_t count, size_t stride,
                                    bool asymmetric, int8_t *row) {
    float factor;
    const midge_row_format format =
        midge_row_format_for(find_range(values, count, stride), asymmetric, &factor);

    // The factor overflows for a row of subnormal values, so the products need clamping too.
    const midge_q16 bounds = {0, asymmetric ? INT8_MIN : -INT8_MAX, INT8_MAX};
    for (size_t i = 0; i < count; i++) {
        const float steps = (float)format.zero_point + values[i * stride] * factor;
        row[i * stride] = (int8_t)midge_q16_store_float(midge_roundf(steps), bounds);
    }
    return format;
}
