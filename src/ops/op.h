// What every operator's file includes: the interfaces, and checks that fail with a full message.

#ifndef MIDGE_OPS_OP_H
#define MIDGE_OPS_OP_H

#include "base/shape.h"
#include "base/strings.h"
#include "graph/emit.h"
#include "midge/operators.h"
#include "numeric/element.h"

midge_status midge_expect_rank(midge_node *node, const midge_tensor *tensor, int32_t rank);
midge_status midge_expect_min_rank(midge_node *node, const midge_tensor *tensor, int32_t rank);
midge_status midge_expect_type(midge_node *node, const midge_tensor *tensor, midge_type type);
midge_status midge_expect_count(midge_node *node, const midge_tensor *tensor, int32_t count);
midge_status midge_expect_shape(midge_node *node, const midge_tensor *tensor,
                                const midge_shape *shape);

// Gives the one output the type and shape of the first input.
midge_status midge_output_like_input(midge_node *node);

// Reads a tensor of integers on which shapes depend, such as axes or sizes.
midge_status midge_read_integers(midge_node *node, midge_tensor *tensor);

// Returns an element of a tensor that midge_read_integers has read, saturated to 32 bits.
static inline int32_t midge_integer_at(const midge_tensor *tensor, int32_t index) {
    return midge_saturate(midge_load_integer(tensor->type, tensor->data, (size_t)index));
}

// For checking a tensor that may be int32 or int64: returns int64 if it is int64, otherwise int32.
static inline midge_type midge_index_type(const midge_tensor *tensor) {
    return tensor->type == MIDGE_INT64 ? MIDGE_INT64 : MIDGE_INT32;
}

// Checks an axis of `tensor`, and makes a negative one count from the end.
midge_status midge_resolve_axis(midge_node *node, const midge_tensor *tensor, int32_t *axis);

// These give the clamp bounds of a fused activation: a TFL_ACTIVATION_* value, or the one in the
// option `field`. An open end is infinite, so NONE clamps nothing.
midge_status midge_activation_range(midge_node *node, int32_t activation, midge_range *range);
midge_status midge_read_activation(midge_node *node, midge_field field, midge_range *range);

// Gives an output the shape and a copy of the data of `value`. See midge_node_give_output.
midge_status midge_give_copy(midge_node *node, uint32_t position, const midge_tensor *value);

// Gives an output a tensor of strings, calling `source` for each element of `shape`.
midge_status midge_give_strings(midge_node *node, uint32_t position, const midge_shape *shape,
                                midge_string_source *source, const void *argument);

// Emits a step that copies bytes between places that don't overlap.
midge_status midge_emit_bytes(midge_node *node, midge_operand from, midge_operand to, size_t bytes);

// Gives `output` the bytes of `input`, without a step if they can share memory.
midge_status midge_emit_same_bytes(midge_node *node, const midge_tensor *output,
                                   const midge_tensor *input);

// Emits a step whose operands are all the node's inputs and then its outputs, at most 8 in all.
midge_status midge_emit_plain(midge_node *node, const midge_step_kind *kind, const void *params,
                              size_t params_size);

// Emits a step whose operands are the first input and the output.
midge_status midge_emit_unary(midge_node *node, const midge_step_kind *kind, const void *params,
                              size_t params_size);

// Like midge_emit_unary, but lets the output overwrite the input.
midge_status midge_emit_in_place(midge_node *node, const midge_step_kind *kind, const void *params,
                                 size_t params_size);

#endif
