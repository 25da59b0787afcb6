// The back end for application processors: packed weights, vector kernels and threads.

#ifndef MIDGE_BACKENDS_CPU_CPU_H
#define MIDGE_BACKENDS_CPU_CPU_H

#include "kernels/kernels.h"
#include "midge/operators.h"
#include "plan/backend.h"

extern const midge_backend midge_cpu_backend;

// The kernels that the node's steps will run on.
const midge_kernels *midge_cpu_kernels(const midge_node *node);

#endif
