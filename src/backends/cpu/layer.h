// Convolutions and matrix products that run in tiles, on packed weights.

#ifndef MIDGE_BACKENDS_CPU_LAYER_H
#define MIDGE_BACKENDS_CPU_LAYER_H

#include "backends/cpu/cpu.h"

// Whether the node's weights can be packed, and one step then computes it.
bool midge_is_one_step_layer(const midge_node *node);

// Whether the node is a transposed convolution with packable weights and one step for each phase.
bool midge_is_phased_layer(const midge_node *node);

// Whether the node is a layer that can fuse `pad`, the PAD before it, into its own padding.
bool midge_can_fuse_pad(const midge_node *node, const midge_node *pad);

midge_status midge_lower_packed_layer(midge_node_group *fused);

// Whether the node's weights or bias are not constant, but each run can pack them.
bool midge_is_computed_layer(const midge_node *node);

midge_status midge_lower_computed_layer(midge_node_group *fused);

// The cheapest rescaling that is exact for a node of MIDGE_SCHEME_Q8.
midge_rescaling midge_rescaling_of(const midge_node *node);

#endif
