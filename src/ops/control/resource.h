// Handles to variables and hash tables. A handle is a constant that holds a state cell's number.

#ifndef MIDGE_OPS_CONTROL_RESOURCE_H
#define MIDGE_OPS_CONTROL_RESOURCE_H

#include "ops/op.h"

// Makes the node's output a handle to a cell.
midge_status midge_give_handle(midge_node *node, uint32_t number);

// Finds the cell whose handle is the first input. The pointer is valid until another cell is added.
midge_status midge_read_handle(midge_node *node, midge_cell_kind kind, midge_cell **cell);

#endif
