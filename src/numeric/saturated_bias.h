// A quantiser gives a channel whose weights are almost 0 a tiny scale. Its bias may then saturate
// at an end of int32, so that adding any product could overflow a 32-bit accumulator.
//
// The multiplier of such a channel is so small that all its sums give one output, or two
// neighbouring ones. About half the bias and twice the multiplier give exactly the same outputs.

#ifndef MIDGE_NUMERIC_SATURATED_BIAS_H
#define MIDGE_NUMERIC_SATURATED_BIAS_H

#include "numeric/fixed_point.h"

// Replaces a saturated bias and its multiplier. Returns how far from 0 the sum of the products may
// then be: up to there the accumulator fits 32 bits, and rescales to what midge_rescale_sum gave
// before. A negative exponent stays negative. Returns 0 if nothing is replaced.
int32_t midge_replace_saturated_bias(int32_t *bias, midge_multiplier *multiplier);

#endif
