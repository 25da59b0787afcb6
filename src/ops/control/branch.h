// What the rewrite stage needs to know of a STABLEHLO_COMPOSITE.

#ifndef MIDGE_OPS_CONTROL_BRANCH_H
#define MIDGE_OPS_CONTROL_BRANCH_H

#include "graph/node.h"

// The prepared graph that a prepared composite calls. NULL if its shapes depend on data.
midge_graph *midge_decomposition_of(const midge_node *node);

#endif
