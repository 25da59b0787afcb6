// The arguments of operations on consecutive rows of floats, shared by the reference steps and the
// vector kernels.

#ifndef MIDGE_NUMERIC_ROWS_H
#define MIDGE_NUMERIC_ROWS_H

#include "base/common.h"

// With d = x - mean(x) in a layer norm, and d = x in an RMS norm:
//
//     plain = d / sqrt(mean(d * d) + epsilon)
//     output = plain * gain + bias
typedef struct midge_norm_rows {
    const float *input;
    size_t rows;
    size_t depth;
    bool is_centered;
    float epsilon;
    const float *gain; // Each has `depth` elements, or is NULL.
    const float *bias;
    float *output; // It may be the input.
    float *plain;  // NULL if it is not wanted.
} midge_norm_rows;

// Rotary embedding. Each input row has two halves, a and b, and so do its rows of the two tables:
//
//     output's a = a * cosines' a - b * sines' a
//     output's b = b * cosines' b + a * sines' b
typedef struct midge_rotary_rows {
    const float *input;
    size_t rows;
    size_t half; // Half the length of a row.
    const float *cosines;
    const float *sines;
    size_t table_stride;      // In elements, from one row of a table to the next. It may be 0.
    size_t table_second_half; // Where b starts in a table's row: at `half`, or at 0 to reuse a.
    float *output;            // It may be the input.
} midge_rotary_rows;

#endif
