// Mel-frequency cepstral coefficients of power spectra.

#ifndef MIDGE_STEPS_SIGNAL_MFCC_H
#define MIDGE_STEPS_SIGNAL_MFCC_H

#include "steps/signal/fourier.h"

typedef struct midge_mfcc_params {
    int32_t frames;
    int32_t bins;
    int32_t bands;
    int32_t coefficients; // No more than there are bands.
    int32_t low_hertz;
    int32_t high_hertz;
} midge_mfcc_params;

// Operands: input, the sample rate, output, the roots of 4 * bands, and scratch of
// bins + bands + 2 doubles.
extern const midge_step_kind midge_step_mfcc;

#endif
