// How far one tensor is from another, in the real numbers that they stand for.

#ifndef MIDGE_CLI_COMPARE_DIFFERENCE_H
#define MIDGE_CLI_COMPARE_DIFFERENCE_H

#include "status.h"

typedef struct difference {
    size_t count; // Of elements that differ.
    size_t total;
    double largest;  // Infinite if the shapes differ, or if only one of a pair is NaN.
    double relative; // The norm of the difference, over that of the larger tensor.
    double steps;    // `largest` in steps of the coarser quantisation. 0 if there is none.
    bool is_integer; // Both are, so that they ought to be the same to the bit.
} difference;

// Takes tensors with data. Those that hold no real numbers are compared by their bytes.
difference difference_between(const midge_tensor *a, const midge_tensor *b);

#endif
