#include "numeric/hybrid.h"

#include "numeric/round.h"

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
