// The job of the kernel that computes the spectra of several real signals at once.

#ifndef MIDGE_KERNELS_FOURIER_H
#define MIDGE_KERNELS_FOURIER_H

#include "base/common.h"
#include "numeric/portable_math.h"

enum { MIDGE_FOURIER_COLUMNS = 16 };

// `values` has length + 2 rows of MIDGE_FOURIER_COLUMNS floats. Each of its first `columns` columns
// starts with a signal, and ends with the real and imaginary parts of length / 2 + 1 bins. The
// kernel may transform the other columns too.
typedef struct midge_fourier_columns {
    float *values;
    size_t columns;
    size_t length;             // A power of two, from 2 up.
    const midge_phasor *roots; // exp(-2 pi i k / length) for each k below the length.
    void *scratch;             // length * MIDGE_FOURIER_COLUMNS doubles.
} midge_fourier_columns;

#endif
