// RFFT2D of images that are one row high, such as the frames of a spectrogram.

#ifndef MIDGE_STEPS_CPU_FOURIER_H
#define MIDGE_STEPS_CPU_FOURIER_H

#include "kernels/fourier.h"
#include "steps/signal/fourier.h"

static inline size_t midge_frames_scratch_bytes(size_t width) {
    return MIDGE_FOURIER_COLUMNS * (width * sizeof(double) + (width + 2) * sizeof(float));
}

// Its parameters are a midge_rfft2d_params with both heights 1. Operands: input, output, the roots
// of the width, and midge_frames_scratch_bytes for each thread.
extern const midge_step_kind midge_step_vector_rfft_frames;

#endif
