// TensorFlow's converter spells `list[i] = item`, which every loop over time steps has, as
//
//     CONCATENATION(SLICE(list, [0, ...], [i, -1, ...]),
//                   item,
//                   SLICE(list, [i + 1, 0, ...], [-1, ...]))
//
// The slices' shapes depend on i, but the result's does not. So the slices are left empty and the
// concatenation reads the list itself, which lets the loop be planned once, even in a fixed buffer.

#ifndef MIDGE_OPS_MOVEMENT_LIST_WRITE_H
#define MIDGE_OPS_MOVEMENT_LIST_WRITE_H

#include "ops/op.h"

// Whether a SLICE is part of such a write. If so, keeps its inputs alive until the concatenation.
bool midge_defer_to_list_write(midge_node *slice);

bool midge_is_list_write(const midge_node *concatenation);

// `shape` starts as the three inputs joined. This adds the list's other items to its first axis.
midge_status midge_prepare_list_write(midge_node *concatenation, midge_shape *shape);

midge_status midge_lower_list_write(midge_node *concatenation);

#endif
