// The first step of a hybrid operator.

#ifndef MIDGE_STEPS_CPU_QUANTIZE_ROWS_H
#define MIDGE_STEPS_CPU_QUANTIZE_ROWS_H

#include "steps/nn/weighted.h"

// Like midge_step_quantize_rows with `inner` equal to 1, except that the bytes and zero points are
// unsigned if the kernels take unsigned inputs.
extern const midge_step_kind midge_step_quantize_rows_for_kernels;

#endif
