// The pools whose options are a midge_pool_params.

#ifndef MIDGE_OPS_NN_POOL_H
#define MIDGE_OPS_NN_POOL_H

#include "graph/operator.h"
#include "steps/nn/pool.h"

extern const midge_op_def midge_average_pool_2d_def;
extern const midge_op_def midge_max_pool_2d_def;

#endif
