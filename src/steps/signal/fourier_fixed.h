// Fourier transforms of real int16 or int32 signals. The results match TFLite Micro's bit for bit,
// except where TFLite Micro's overflow. Both directions divide by the length, which is even and has
// no prime factor above 5.
//
// Operands: input, output, roots, and scratch of `length` elements. With h = length / 2, the roots
// are pairs of elements: exp(-2 pi i k / h) for k below h, and then exp(-pi i (k / h + 1 / 2)) for
// k from 1 to h / 2. The inverse takes their conjugates.

#ifndef MIDGE_STEPS_SIGNAL_FOURIER_FIXED_H
#define MIDGE_STEPS_SIGNAL_FOURIER_FIXED_H

#include "steps/step.h"

typedef struct midge_fixed_fft_params {
    int32_t rows;
    int32_t input_width; // In elements. A signal is cropped, or padded with zeros, to the length.
    int32_t length;
    int32_t element_bytes;
} midge_fixed_fft_params;

extern const midge_step_kind midge_step_rfft_fixed;
extern const midge_step_kind midge_step_irfft_fixed;

#endif
