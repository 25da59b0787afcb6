// Handing tensors to a custom operator or a plug-in.
//
// Vela gives its operator scratch inputs, and commands that find the operator's other tensors
// inside them, at the offsets in the file's offline plan. Where the layout has not put a tensor
// there, it is copied in before the operator's step, or out after it.

#ifndef MIDGE_BACKENDS_FOREIGN_HANDOVER_H
#define MIDGE_BACKENDS_FOREIGN_HANDOVER_H

#include "graph/emit.h"

typedef struct midge_handover {
    midge_node *node;
    const midge_tensor *tensors; // The inputs, and then the outputs. NULL for the node's own.
    uint32_t input_count;
    uint32_t count;
    struct midge_planned_tensor *planned; // NULL unless there are scratch inputs and a plan.
} midge_handover;

// Emits the steps that come before the operator's. They describe each tensor in `array`, which has
// MIDGE_TENSOR_ROOM for each.
midge_status midge_hand_over(midge_handover *self, midge_operand array);

// Emits the steps that come after it.
midge_status midge_take_back(const midge_handover *self);

#endif
