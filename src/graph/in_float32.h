// The fallback for an operator that has no registration for float16 or bfloat16: it runs on its
// float32 registration.
//
// While the operator prepares or lowers such a node, it sees the 16-bit tensors as float32. Casts
// before and after its steps convert them. Firmware has none of this code, so the fallback is used
// only on the heap. That way, a model that runs in a buffer on a desktop also runs in firmware.

#ifndef MIDGE_GRAPH_IN_FLOAT32_H
#define MIDGE_GRAPH_IN_FLOAT32_H

#include "graph/node.h"
#include "graph/table.h"

// The values of `in_float32` in a node's record.
enum {
    MIDGE_FLOAT32_NO,
    MIDGE_FLOAT32_YES,
    MIDGE_FLOAT32_SHOWN, // The operator's own code is running, and sees float32.
};

// Whether the builtin operator computes with floats in a way that suits any precision. Such an
// operator has no state, and no float decides its shapes.
bool midge_is_float_arithmetic(int32_t code);

// The first reference registration that matches the key once its 16-bit float types are replaced by
// float32, or else operator_count.
uint32_t midge_find_float32_registration(const midge_settings *settings, midge_operator_key key);

// Whether a node needs this fallback. Its record must already have a registration.
bool midge_needs_float32(const midge_node *node);

static inline bool midge_runs_in_float32(const midge_node *node) {
    return MIDGE_HOSTED && node->graph->nodes[node->index].in_float32 != MIDGE_FLOAT32_NO;
}

// The tensor as the node's operator is to see it.
midge_tensor midge_shown_tensor(const midge_node *node, int32_t index);

// These take the place of the operator's `prepare` and the registration's `lower`.
midge_status midge_prepare_in_float32(midge_node *node);
midge_status midge_lower_in_float32(midge_node *node, const midge_operator *registration);

#endif
