// The first step of a hybrid operator.

#ifndef MIDGE_STEPS_CPU_QUANTIZE_ROWS_H
#define MIDGE_STEPS_CPU_QUANTIZE_ROWS_H

#include "steps/nn/weighted.h"

// Like midge_step_quantize_rows, where `inner` is 1. But its bytes and zero points are unsigned,
// unless the kernels have signed inputs.
extern const midge_step_kind midge_step_quantize_rows_for_kernels;

#endif
