// The reference step for layer norm and RMS norm, whose formula is in numeric/rows.h.
//
// Operands: input, epsilon, gain, bias, output, and a second output without gain and bias. The
// gain, the bias and the second output may be omitted. The output may be the input.

#ifndef MIDGE_STEPS_NN_NORM_H
#define MIDGE_STEPS_NN_NORM_H

#include "numeric/rows.h"
#include "steps/step.h"

typedef struct midge_norm_params {
    int32_t rows;
    int32_t depth;
    int32_t is_centered;
} midge_norm_params;

enum { MIDGE_NORM_OPERANDS = 6 };

extern const midge_step_kind midge_step_norm;

// Returns the kernel's arguments for `count` rows of a call, starting at row `first`.
midge_norm_rows midge_norm_job(const midge_call *call, size_t first, size_t count);

#endif
