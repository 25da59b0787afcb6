// How far one tensor is from another, in the real numbers that they stand for.

#ifndef MIDGE_CLI_COMPARE_DIFFERENCE_H
#define MIDGE_CLI_COMPARE_DIFFERENCE_H

#include "status.h"

typedef struct difference {
    size_t count; // Of elements that differ.
    size_t total;
    double largest;  // Infinite if the shapes differ, or if only one of a pair is NaN.
    double relative; // The norm of the difference, divided by the larger of the tensors' norms.
    double steps;    // `largest` in steps of the coarser quantisation. 0 if neither is quantised.
    bool is_integer; // Neither tensor has floats, so they ought to match exactly.
} difference;

// Both tensors must have data. Types without real values, such as strings, are compared bytewise.
difference difference_between(const midge_tensor *a, const midge_tensor *b);

#endif
