// The first step of a hybrid operator.

#ifndef MIDGE_STEPS_CPU_QUANTIZE_ROWS_H
#define MIDGE_STEPS_CPU_QUANTIZE_ROWS_H

#include "steps/nn/weighted.h"

typedef struct midge_kernel_rows_params {
    uint32_t rows;
    uint32_t length;
    uint32_t is_signed; // If 0, the bytes and the zero points have 128 added to them.
} midge_kernel_rows_params;

// Like midge_step_quantize_rows, for rows that are contiguous.
extern const midge_step_kind midge_step_quantize_rows_for_kernels;

#endif
