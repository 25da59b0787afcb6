// The orthonormal Walsh-Hadamard transform of consecutive blocks of float32.

#ifndef MIDGE_STEPS_SIGNAL_HADAMARD_H
#define MIDGE_STEPS_SIGNAL_HADAMARD_H

#include "steps/step.h"

typedef struct midge_hadamard_params {
    int32_t blocks;
    int32_t size; // A power of two.
} midge_hadamard_params;

// Operands: input, output. The output may be the input.
extern const midge_step_kind midge_step_hadamard;

#endif
