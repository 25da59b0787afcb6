// TOPK_V2 in vectors.

#ifndef MIDGE_STEPS_CPU_TOP_H
#define MIDGE_STEPS_CPU_TOP_H

#include "steps/search/search.h"

enum { MIDGE_TOP_SCRATCH_ARRAYS = 4 };

// Like midge_step_top, but its scratch has MIDGE_TOP_SCRATCH_ARRAYS words for each element of a
// row. If there are several rows, each thread has that much.
extern const midge_step_kind midge_step_vector_top;

#endif
