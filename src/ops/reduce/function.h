// Which function an operator folds with.

#ifndef MIDGE_OPS_REDUCE_FUNCTION_H
#define MIDGE_OPS_REDUCE_FUNCTION_H

#include "ops/op.h"
#include "steps/reduce/number.h"

// For a reduction over axes or segments.
midge_fold_function midge_function_of(const midge_node *node);

// For a StableHLO operator, whose option `field` names a subgraph that is never run: its one node
// says which function is meant. Without nodes, that is MIDGE_FOLD_LAST.
midge_status midge_read_body_function(midge_node *node, midge_field field, int32_t *function);

// Checks that folding the node's stored values with this function gives the real result.
midge_status midge_expect_foldable(midge_node *node, int32_t function);

#endif
