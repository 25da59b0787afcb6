// Layers whose weights or bias are not constant, so that each run must pack them.

#ifndef MIDGE_BACKENDS_CPU_COMPUTED_WEIGHTS_H
#define MIDGE_BACKENDS_CPU_COMPUTED_WEIGHTS_H

#include "backends/cpu/arrangement.h"

bool midge_has_constant_weights(const midge_node *node);

// Whether a run can pack the node's weights and bias, as far as their types go.
bool midge_can_pack_in_run(const midge_node *node);

// Emits a step that packs the weights, and sets `panels` to its result.
midge_status midge_pack_in_run(midge_node *node, const midge_arrangement *layer,
                               midge_operand *panels);

// Call this after emitting a convolution's steps. If a run packs its weights, and those are floats,
// it emits the step that corrects for any that are not finite.
midge_status midge_redo_non_finite(midge_node *node);

#endif
