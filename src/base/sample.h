// Where an output of a resize lies among the inputs.

#ifndef MIDGE_BASE_SAMPLE_H
#define MIDGE_BASE_SAMPLE_H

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

#endif
