// Data movement copies a "box" of elements from one strided view to another. The box is the shape
// that the copy covers.

#ifndef MIDGE_OPS_MOVEMENT_VIEW_H
#define MIDGE_OPS_MOVEMENT_VIEW_H

#include "ops/op.h"
#include "steps/movement/copy.h"

// The types that views and copies support.
enum {
    MIDGE_SET_MOVABLE =
        MIDGE_SET_PLAIN | MIDGE_SET(MIDGE_INT4) | MIDGE_SET(MIDGE_UINT4) | MIDGE_SET(MIDGE_INT2)
};

// A strided view of an array. The offset and strides are in the units of steps/movement/copy.h.
typedef struct midge_view {
    midge_operand start;
    uint32_t offset; // Where its first element is. Unsigned, since it may wrap for an empty view.
    int32_t strides[MIDGE_MAX_RANK]; // They may be 0 or negative.
} midge_view;

static inline int32_t midge_units_per_element(midge_type type) {
    return (int32_t)MIDGE_MAX(midge_type_size(type), 1);
}

// A view of a dense array.
midge_view midge_view_at(midge_operand start, midge_type type, const midge_shape *shape);

// A view of a whole input or output.
midge_view midge_view_of(midge_node *node, const midge_tensor *tensor);

// Moves the view's start `count` elements further along an axis.
static inline void midge_view_advance(midge_view *view, int32_t axis, int32_t count) {
    view->offset += (uint32_t)count * (uint32_t)view->strides[axis];
}

// The view that starts `count` elements further along an axis.
midge_view midge_view_skip(midge_view view, int32_t axis, int32_t count);

// Removes an axis from the view, keeping only the first position along that axis.
void midge_view_drop_axis(midge_view *view, int32_t axis);

// Describes the copy of a box with the fewest and longest runs. The box must not be empty.
// `index_strides` are the strides of the indices, the loop's third array, along each axis of the
// box.
void midge_find_transfer(midge_type type, const midge_shape *box, const midge_view *from,
                         const midge_view *to, const int32_t *index_strides,
                         midge_transfer *transfer);

midge_status midge_emit_transfer(midge_node *node, const midge_transfer *transfer,
                                 midge_operand source, midge_operand destination);

// Emits nothing for an empty box.
midge_status midge_emit_copy(midge_node *node, midge_type type, const midge_shape *box,
                             const midge_view *from, const midge_view *to);

// Copies between tensor `whole` and its consecutive pieces along an axis. They are the node's
// inputs if it joins them, and otherwise its outputs. A piece may lack that axis.
midge_status midge_emit_pieces(midge_node *node, int32_t whole, int32_t axis, bool joins);

#endif
