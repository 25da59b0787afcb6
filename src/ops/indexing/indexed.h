// Emitting the steps of steps/indexing/indexed.h.

#ifndef MIDGE_OPS_INDEXING_INDEXED_H
#define MIDGE_OPS_INDEXING_INDEXED_H

#include "ops/movement/mover.h"
#include "steps/indexing/indexed.h"

// Says which indices offset each element of a box, and how. A box is the shape that a copy covers.
typedef struct midge_indexing {
    const midge_step_kind *kind;
    uint32_t input;                  // The position of the indices among the node's inputs.
    int32_t strides[MIDGE_MAX_RANK]; // Element strides of the indices along each axis of the box.
    midge_indexed_params params;     // The caller sets the rules, and midge_emit_indexed the rest.
} midge_indexing;

// Emits nothing for an empty box.
midge_status midge_emit_indexed(midge_node *node, midge_type type, const midge_shape *box,
                                const midge_view *from, const midge_view *to,
                                midge_indexing *indexing);

// Emits the copies for GATHER. `input` is the position of the indices among the node's inputs.
midge_status midge_emit_gather(midge_node *node, midge_move_operands *ends, uint32_t input,
                               int32_t axis, int32_t batch_rank);

// For the next two functions, the last axis of `indices` holds coordinates on an array's first
// axes, as in GATHER_ND.

// Checks the indices, and gives the shape of all the slices that they select, stacked together.
midge_status midge_shape_of_slices(midge_node *node, const midge_tensor *indices,
                                   const midge_shape *array, midge_shape *slices);

// Sets up `indexing` and the array's view for a box with the shape from midge_shape_of_slices.
void midge_index_by_coordinates(midge_indexing *indexing, const midge_shape *indices,
                                const midge_shape *array, midge_view *view);

#endif
