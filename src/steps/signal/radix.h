// The order of the passes of a Fourier transform. In fixed point it decides the bits.

#ifndef MIDGE_STEPS_SIGNAL_RADIX_H
#define MIDGE_STEPS_SIGNAL_RADIX_H

#include <stddef.h>

// `left` is the product of the radices to come, and has no prime factor above 5. Fives come first,
// then threes, then a two if the fours would leave one over.
static inline size_t midge_fourier_radix(size_t left) {
    if (left % 5 == 0)
        return 5;
    if (left % 3 == 0)
        return 3;
    return left & 0x55555555 ? 4 : 2;
}

#endif
