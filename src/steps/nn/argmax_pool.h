// Reference steps for max pooling that records where each maximum was, and for its inverse.
//
// All operands are float32. An index is the number of a tap, row by row through the window.

#ifndef MIDGE_STEPS_NN_ARGMAX_POOL_H
#define MIDGE_STEPS_NN_ARGMAX_POOL_H

#include "steps/nn/pool.h"

// Operands: input, output, indices. Of equal inputs the first counts.
extern const midge_step_kind midge_step_argmax_pool;

// Operands: input, output, indices. The window is that of the pooling which this undoes, and tiles
// the output. What no index names is 0.
extern const midge_step_kind midge_step_unpool;

#endif
