// Nodes that the reference back end lowers, and whose steps are then replaced by faster ones.

#ifndef MIDGE_BACKENDS_CPU_SUBSTITUTION_H
#define MIDGE_BACKENDS_CPU_SUBSTITUTION_H

#include "backends/cpu/cpu.h"

bool midge_has_substitutes(const midge_node *node);

midge_status midge_lower_with_substitutes(midge_node_group *fused);

// Substitutes the steps that the node has emitted since `before`, which may be NULL.
void midge_substitute_steps(midge_node *node, const midge_step *before);

#endif
