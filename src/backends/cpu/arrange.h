// Choosing the arrangement of a layer with constant weights.

#ifndef MIDGE_BACKENDS_CPU_ARRANGE_H
#define MIDGE_BACKENDS_CPU_ARRANGE_H

#include "backends/cpu/arrangement.h"

// A transposed convolution with a vertical stride of s has s *phases*. Each is one step, which
// computes every s-th output row. Any other layer has one phase.
int32_t midge_phase_count(const midge_node *node);

// `pad` is a PAD to fuse into the layer, or NULL. Returns false if the node is better left to the
// reference back end. A phase that has no outputs gets a window with no rows.
bool midge_arrange(const midge_node *node, const midge_node *pad, int32_t phase,
                   midge_arrangement *layer);

#endif
