// What back ends need to know of prepared comparisons, and of SELECT and SELECT_V2.

#ifndef MIDGE_OPS_ELEMENTWISE_COMPARISON_H
#define MIDGE_OPS_ELEMENTWISE_COMPARISON_H

#include "ops/op.h"
#include "steps/elementwise/compare.h"

midge_compare_params midge_comparison_of(const midge_node *node);

// The loop over the output, with the strides in elements of the three inputs.
midge_loop midge_select_loop(const midge_node *node);

#endif
