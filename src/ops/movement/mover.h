// An operator whose output consists of elements of one input is written once, as a "mover" function
// that emits its copies. The same mover serves every type, including strings.

#ifndef MIDGE_OPS_MOVEMENT_MOVER_H
#define MIDGE_OPS_MOVEMENT_MOVER_H

#include "ops/movement/view.h"

// The node's data input and its output, or arrays that stand in for them.
typedef struct midge_move_operands {
    midge_type type;
    midge_shape input;
    midge_shape output; // Not empty.
    midge_view from;
    midge_view to;
} midge_move_operands;

// Emits the copies that fill the output. It may change `ends`.
typedef midge_status midge_mover(midge_node *node, midge_move_operands *ends);

// Runs a mover on the node's tensors. Call this from `lower`.
midge_status midge_move_elements(midge_node *node, midge_mover *move);

// Runs a mover on strings. Call this from `prepare`, once the output has its shape.
midge_status midge_move_strings(midge_node *node, midge_mover *move);

#endif
