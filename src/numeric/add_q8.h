// Quantised addition and subtraction, for the reference step and the kernels alike.

#ifndef MIDGE_NUMERIC_ADD_Q8_H
#define MIDGE_NUMERIC_ADD_Q8_H

#include "numeric/element.h"
#include "numeric/fixed_point.h"

// Both inputs are shifted left by this many bits before they are rescaled to a common scale.
enum { MIDGE_ADD_Q8_SHIFT = 20 };

// The quantisation of an 8-bit binary operator. Operators other than ADD and SUB use the
// multipliers in their own ways.
typedef struct midge_binary_q8 {
    midge_q8 a;
    midge_q8 b;
    midge_q8 output;
    midge_multiplier a_multiplier;
    midge_multiplier b_multiplier;
    midge_multiplier output_multiplier;
} midge_binary_q8;

// a + sign * b.
static inline uint8_t midge_add_q8(uint8_t a, uint8_t b, int32_t sign, const midge_binary_q8 *q) {
    const int32_t wide_a = midge_q8_load(a, q->a) * (1 << MIDGE_ADD_Q8_SHIFT);
    const int32_t wide_b = midge_q8_load(b, q->b) * (1 << MIDGE_ADD_Q8_SHIFT);
    const int32_t sum =
        midge_rescale(wide_a, q->a_multiplier) + sign * midge_rescale(wide_b, q->b_multiplier);
    return midge_q8_store(midge_rescale(sum, q->output_multiplier), q->output);
}

#endif
