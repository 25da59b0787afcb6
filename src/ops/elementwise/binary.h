// What the element-wise operators of several inputs share.

#ifndef MIDGE_OPS_ELEMENTWISE_BINARY_H
#define MIDGE_OPS_ELEMENTWISE_BINARY_H

#include "ops/op.h"
#include "steps/elementwise/binary.h"

// Broadcasts the shapes of all the node's inputs together.
midge_status midge_broadcast_inputs(midge_node *node, midge_shape *shape);

// The loop over `output`, with the strides in elements of up to three shapes that broadcast to it.
void midge_broadcast_loop(const midge_shape *output, const midge_shape *const *inputs, size_t count,
                          midge_loop *loop);

// Calls midge_broadcast_loop for a node's two inputs. The output's shape must be set already.
void midge_node_broadcast_loop(const midge_node *node, midge_loop *loop);

// Emits a step whose operands are both inputs and the output, which may overwrite either.
midge_status midge_emit_binary(midge_node *node, const midge_step_kind *kind, const void *params,
                               size_t params_size);

// Operators whose nodes' options are a midge_binary_params ----------------------------------------

#define MIDGE_BINARY_DEF(code, prepare_function)                                                   \
    { code, {2, 2, 1}, .options_size = sizeof(midge_binary_params), .prepare = (prepare_function) }

extern const midge_op_def midge_add_def;

// Gives the output its shape, and fills the options as for types that are not quantised.
midge_status midge_prepare_binary(midge_node *node, midge_binary_function function,
                                  midge_type output_type);

// Whether the node does arithmetic on quantised values, rather than on elements as they are stored.
bool midge_applies_scales(const midge_node *node);

// Emits a step whose parameters are the options.
midge_status midge_lower_binary(midge_node *node, const midge_step_kind *kind);

midge_status midge_lower_binary_f32(midge_node *node);
midge_status midge_lower_binary_q8(midge_node *node);
midge_status midge_lower_binary_integer(midge_node *node);
midge_status midge_lower_binary_any(midge_node *node); // Integers and reals.

#endif
