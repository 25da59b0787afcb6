// Data movement is copying a box of elements from one strided view to another.

#ifndef MIDGE_OPS_MOVEMENT_VIEW_H
#define MIDGE_OPS_MOVEMENT_VIEW_H

#include "ops/op.h"

typedef struct midge_view {
    midge_operand start;
    int32_t strides[MIDGE_MAX_RANK]; // In bytes. They may be 0 or negative.
} midge_view;

// The whole of an input or output.
midge_view midge_view_of(midge_node *node, const midge_tensor *tensor);

// The view that starts `count` elements further along an axis.
midge_view midge_view_skip(midge_view view, int32_t axis, int32_t count);

// Emits nothing for an empty box.
midge_status midge_emit_copy(midge_node *node, midge_type type, const midge_shape *box,
                             const midge_view *from, const midge_view *to);

#endif
