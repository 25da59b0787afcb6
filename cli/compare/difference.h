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
    double squared_error; // The squares of the norms that make `relative`.
    double squared_norms[2];
} difference;

// Makes `whole`, which starts as zeros, cover these elements too. It does nothing unless both
// tensors have data. Types without real values, such as strings, are compared bytewise.
void difference_accumulate(const midge_tensor *a, const midge_tensor *b, difference *whole);

#endif
