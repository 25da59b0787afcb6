// Hybrid operators have float32 activations and integer weights. They quantise each row of their
// input to int8 as they run, with a scale that fits that row.

#ifndef MIDGE_BASE_HYBRID_H
#define MIDGE_BASE_HYBRID_H

#include "base/element.h"

// real = scale * (element - zero_point).
typedef struct midge_row_format {
    float scale;
    int32_t zero_point; // 0 unless the row is asymmetric.
} midge_row_format;

// The format for values in a range that includes 0. *factor is what they are to be multiplied by.
midge_row_format midge_row_format_for(midge_range range, bool asymmetric, float *factor);

// Quantises `count` values that lie `stride` apart, and spaces the results likewise. A symmetric
// row spans -127 to 127, and an asymmetric one all of int8. A row of zeros gets the scale 1, and
// one that holds NaN or an infinity gets the scale NaN.
midge_row_format midge_quantize_row(const float *values, size_t count, size_t stride,
                                    bool asymmetric, int8_t *row);

#endif
