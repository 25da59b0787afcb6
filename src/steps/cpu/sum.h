// Summing the columns of a matrix, for both SUM and global pooling.

#ifndef MIDGE_STEPS_CPU_SUM_H
#define MIDGE_STEPS_CPU_SUM_H

#include "kernels/kernels.h"
#include "steps/step.h"

// Computes MIDGE_POOL_SUM_F32 for a job of one pixel, whose taps are one contiguous row of
// `columns`.
void midge_sum_adjacent(const midge_context *context, const midge_pool *job);

#endif
