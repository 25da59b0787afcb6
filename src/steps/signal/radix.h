// The order of the passes of a Fourier transform. In fixed point, it decides the result's exact
// bits.

#ifndef MIDGE_STEPS_SIGNAL_RADIX_H
#define MIDGE_STEPS_SIGNAL_RADIX_H

#include <stddef.h>

// Returns the next pass's radix. `left` is the product of the remaining radices, and has no prime
// factor above 5. Fives come first, then threes, then one two if needed, and then fours.
static inline size_t midge_fourier_radix(size_t left) {
    if (left % 5 == 0)
        return 5;
    if (left % 3 == 0)
        return 3;
    return left & 0x55555555 ? 4 : 2;
}

#endif
