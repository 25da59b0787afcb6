// Where an output of a resize lies among the inputs.

#ifndef MIDGE_NUMERIC_SAMPLE_H
#define MIDGE_NUMERIC_SAMPLE_H

#include "base/common.h"

enum { MIDGE_SAMPLE_BITS = 10, MIDGE_SAMPLE_ONE = 1 << MIDGE_SAMPLE_BITS };

// The two inputs around an output on one axis, and how far it lies past the lower.
typedef struct midge_sample {
    int32_t lower;
    int32_t upper;
    union {
        float real;
        int32_t fixed; // For int8, out of MIDGE_SAMPLE_ONE.
    } weight;
} midge_sample;

// Where both inputs are the same one, one of its weights may be 0 or negative, which turns an
// infinity into NaN. A float result that is not finite is computed again with this sample.
static inline midge_sample midge_with_positive_weights(midge_sample sample) {
    if (sample.lower == sample.upper)
        sample.weight.real = 0.5f;
    return sample;
}

#endif
