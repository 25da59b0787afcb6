// Sums down the columns of a matrix, which are what global pooling needs too.

#ifndef MIDGE_STEPS_CPU_SUM_H
#define MIDGE_STEPS_CPU_SUM_H

#include "kernels/kernels.h"
#include "steps/step.h"

// The same as MIDGE_POOL_SUM_F32 on a job of one pixel, whose taps are adjacent `columns`.
void midge_sum_adjacent(const midge_context *context, const midge_pool *job);

#endif
