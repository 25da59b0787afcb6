// Data movement is copying a box of elements from one strided view to another.

#ifndef MIDGE_OPS_MOVEMENT_VIEW_H
#define MIDGE_OPS_MOVEMENT_VIEW_H

#include "ops/op.h"
#include "steps/movement/copy.h"

// Views and copies serve these types.
enum {
    MIDGE_SET_MOVABLE =
        MIDGE_SET_PLAIN | MIDGE_SET(MIDGE_INT4) | MIDGE_SET(MIDGE_UINT4) | MIDGE_SET(MIDGE_INT2)
};

// It counts in the units of steps/movement/copy.h.
typedef struct midge_view {
    midge_operand start;
    uint32_t offset; // Of its first element. It wraps, since an empty view has none.
    int32_t strides[MIDGE_MAX_RANK]; // They may be 0 or negative.
} midge_view;

static inline int32_t midge_units_per_element(midge_type type) {
    return (int32_t)MIDGE_MAX(midge_type_size(type), 1);
}

// A dense array.
midge_view midge_view_at(midge_operand start, midge_type type, const midge_shape *shape);

// The whole of an input or output.
midge_view midge_view_of(midge_node *node, const midge_tensor *tensor);

// The view that starts `count` elements further along an axis.
midge_view midge_view_skip(midge_view view, int32_t axis, int32_t count);

// The view without an axis, which stays at its first element.
midge_view midge_view_without(midge_view view, int32_t axis);

// The fewest and longest runs that copy a box. `index_strides` are those of the loop's third array,
// along each axis of the box. The box is not empty.
midge_transfer midge_transfer_of(midge_type type, const midge_shape *box, const midge_view *from,
                                 const midge_view *to, const int32_t *index_strides);

midge_status midge_emit_transfer(midge_node *node, const midge_transfer *transfer,
                                 midge_operand source, midge_operand destination);

// Emits nothing for an empty box.
midge_status midge_emit_copy(midge_node *node, midge_type type, const midge_shape *box,
                             const midge_view *from, const midge_view *to);

#endif
