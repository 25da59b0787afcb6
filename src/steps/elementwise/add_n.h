// The reference step that adds one 8-bit term to running sums.

#ifndef MIDGE_STEPS_ELEMENTWISE_ADD_N_H
#define MIDGE_STEPS_ELEMENTWISE_ADD_N_H

#include "numeric/add_q8.h"
#include "steps/step.h"

// A sum is shifted left by this many bits before rescaling, as in an ADD of inputs with one scale.
enum { MIDGE_ADD_N_SHIFT = MIDGE_ADD_Q8_SHIFT - 1 };

typedef struct midge_add_n_params {
    uint32_t count;
    uint16_t is_first; // The sums start from zero.
    uint16_t is_last;  // The output is written.
    midge_q8 input;
    midge_q8 output;
    midge_multiplier multiplier;
} midge_add_n_params;

// Operands: the term, int32 sums, output.
extern const midge_step_kind midge_step_add_n_q8;

#endif
