// Finds the function with which a reducing operator combines its elements.

#ifndef MIDGE_OPS_REDUCE_FUNCTION_H
#define MIDGE_OPS_REDUCE_FUNCTION_H

#include "ops/op.h"
#include "steps/reduce/number.h"

// For a reduction over axes or segments.
midge_fold_function midge_function_of(const midge_node *node);

// For a StableHLO operator, whose option `field` names a body subgraph. The body is never run: its
// one node identifies the function. A body without nodes gives MIDGE_FOLD_LAST.
midge_status midge_read_body_function(midge_node *node, midge_field field, int32_t *function);

// Checks that the node's scales allow this function to be applied directly to the stored integers.
midge_status midge_expect_foldable(midge_node *node, int32_t function);

#endif
