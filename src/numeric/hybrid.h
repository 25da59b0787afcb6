// Hybrid operators have float32 activations and integer weights. They quantise each row of their
// input to int8 as they run, with a scale that fits that row. Convolutions and matrix products give
// each row a zero point too. In recurrent operators, an option decides that.

#ifndef MIDGE_NUMERIC_HYBRID_H
#define MIDGE_NUMERIC_HYBRID_H

#include <math.h>

#include "numeric/element.h"

// real = scale * (element - zero_point).
typedef struct midge_row_format {
    float scale;
    int32_t zero_point; // 0 unless the row is asymmetric.
} midge_row_format;

// The scale and zero point for values in a range that includes 0. To quantise a value, multiply it
// by *factor and add the zero point. This has no branches, so that compilers can vectorise a loop
// over rows.
static inline midge_row_format midge_row_format_for(midge_range range, bool asymmetric,
                                                    float *factor) {
    const float magnitude = MIDGE_MAX(-range.min, range.max);
    const bool has_range = magnitude > 0.0f; // False for NaN too.
    const float min = has_range ? range.min : -1.0f, max = has_range ? range.max : 1.0f;

    // The zero point is measured from the end of the range that is nearer to 0, which loses less.
    const double step = ((double)max - (double)min) / UINT8_MAX;
    const bool from_min = step - (double)min < (double)max;
    const double zero = (from_min ? INT8_MIN : INT8_MAX) - (double)(from_min ? min : max) / step;
    const int32_t zero_point = (int32_t)(zero + copysign(0x1.fffffffffffffp-2, zero));

    const float scale = asymmetric ? (float)step : MIDGE_MAX(-min, max) / INT8_MAX;
    const float inverse = asymmetric ? 1.0f / scale : INT8_MAX / MIDGE_MAX(-min, max);
    *factor = has_range ? inverse : 0.0f;
    return (midge_row_format){has_range ? scale : magnitude + 1.0f,
                              has_range && asymmetric ? zero_point : 0};
}

// Quantises `count` values that lie `stride` apart, and writes the results with the same stride. A
// symmetric row spans -127 to 127, and an asymmetric one all of int8. A row of zeros gets the scale
// 1, and a row with NaN or an infinity gets the scale NaN.
midge_row_format midge_quantize_row(const float *values, size_t count, size_t stride,
                                    bool asymmetric, int8_t *row);

#endif
