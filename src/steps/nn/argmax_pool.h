// Reference steps for max pooling that records where each maximum was, and for its inverse.
//
// All operands are float32. An index is a position within the window, in row-major order.

#ifndef MIDGE_STEPS_NN_ARGMAX_POOL_H
#define MIDGE_STEPS_NN_ARGMAX_POOL_H

#include "steps/nn/pool.h"

// Operands: input, output, indices. In a tie, the first input wins.
extern const midge_step_kind midge_step_argmax_pool;

// Operands: input, output, indices. The window is that of the pooling to undo, and must tile the
// output exactly. Outputs that no index selects are 0.
extern const midge_step_kind midge_step_unpool;

#endif
