// Where an output pixel of a resize lies among the input pixels.

#ifndef MIDGE_NUMERIC_SAMPLE_H
#define MIDGE_NUMERIC_SAMPLE_H

#include "base/common.h"

// The fraction bits of int8's weights, few enough that its sums fit 32 bits, and those of int16's.
enum { MIDGE_SAMPLE_BITS = 10, MIDGE_SAMPLE_ONE = 1 << MIDGE_SAMPLE_BITS };
enum { MIDGE_FINE_SAMPLE_BITS = 20, MIDGE_FINE_SAMPLE_ONE = 1 << MIDGE_FINE_SAMPLE_BITS };

// The input positions on either side of an output along one axis. `weight` is how far the output
// lies past `lower`.
typedef struct midge_sample {
    int32_t lower;
    int32_t upper;
    union {
        float real;
        int32_t fixed; // Out of MIDGE_SAMPLE_ONE or MIDGE_FINE_SAMPLE_ONE.
    } weight;
} midge_sample;

// When `lower` equals `upper`, one of the two weights may be 0 or negative, which turns an infinity
// into NaN. So a float result that is not finite is computed again with the sample that this
// returns, whose weights are both 0.5 in that case.
static inline midge_sample midge_with_positive_weights(midge_sample sample) {
    if (sample.lower == sample.upper)
        sample.weight.real = 0.5f;
    return sample;
}

#endif
