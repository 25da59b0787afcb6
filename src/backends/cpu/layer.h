// Convolutions and matrix products with constant weights.

#ifndef MIDGE_BACKENDS_CPU_LAYER_H
#define MIDGE_BACKENDS_CPU_LAYER_H

#include "backends/cpu/cpu.h"

// `pad` is a PAD that it would have to take in, or NULL.
bool midge_is_packed_layer(const midge_node *node, const midge_node *pad);

// Whether such a layer is computed by one step, which can then be the head of a chain.
bool midge_is_one_step(const midge_node *node);

// `member` is the layer: the first node, or the one after a PAD.
midge_status midge_lower_packed_layer(midge_fused *fused, uint32_t member);

// The cheapest that is exact for a node of MIDGE_SCHEME_Q8.
midge_rescaling midge_rescaling_of(const midge_node *node);

// Emits the first step of a hybrid node, whose results last until the time of `last`.
midge_status midge_quantize_input(midge_node *node, midge_node *last, const midge_tensor *input,
                                  midge_operand *bytes, midge_operand *formats);

#endif
