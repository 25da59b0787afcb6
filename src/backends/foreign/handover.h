// Handing tensors to a custom operator or a plug-in.
//
// Vela, Arm's compiler for Ethos-U, gives its operator scratch inputs. The operator's commands
// expect its other tensors inside those, at the offsets in the file's offline memory plan. If Midge
// has placed such a tensor elsewhere, it is copied in before the operator's step, or out after it.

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

// Emits the steps that run before the operator's step. They write a description of each tensor to
// `array`, which must have MIDGE_TENSOR_ROOM bytes per tensor.
midge_status midge_hand_over(midge_handover *self, midge_operand array);

// Emits the steps that run after the operator's step, which copy tensors back out of the scratch.
midge_status midge_take_back(const midge_handover *self);

#endif
