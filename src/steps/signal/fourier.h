// Fourier transforms of real float32 signals. Like LiteRT's, they work in double precision, because
// the next operator is usually a logarithm, which magnifies the error of the quietest bins.
//
// A length is 1, or is even and has no prime factor above 5. Its "roots" are the twiddle factors
// exp(-2 pi i k / length) for each k below it. A spectrum has length / 2 + 1 bins. A "phasor" is a
// complex double.

#ifndef MIDGE_STEPS_SIGNAL_FOURIER_H
#define MIDGE_STEPS_SIGNAL_FOURIER_H

#include "numeric/portable_math.h"
#include "steps/step.h"

typedef struct midge_rfft2d_params {
    int32_t images;
    int32_t input_height; // Each image is cropped, or padded with zeros, to `height` by `width`.
    int32_t input_width;
    int32_t height;
    int32_t width;
} midge_rfft2d_params;

// Operands: input, output, the roots of the width, those of the height, and scratch of two phasors
// for each bin of an image.
extern const midge_step_kind midge_step_rfft2d;

typedef struct midge_irfft_params {
    int32_t rows;
    int32_t input_width; // In floats. It may hold more bins than are read.
    int32_t length;
} midge_irfft_params;

// Operands: input, output, roots, and scratch of `length` phasors.
extern const midge_step_kind midge_step_irfft;

typedef struct midge_spectrogram_params {
    int32_t channels; // The input's last axis, and the output's first.
    int32_t frames;
    int32_t stride;
    int32_t window;
    int32_t length;
    int32_t is_squared;
} midge_spectrogram_params;

// The magnitudes of the spectra of frames under a Hann window. Operands: input, output, the roots
// of the length, those of the window's size, and scratch of two phasors for each bin.
extern const midge_step_kind midge_step_spectrogram;

#endif
