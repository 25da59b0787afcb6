// The input of a layer, with the elements of each row next to each other, as the kernels need them.

#ifndef MIDGE_BACKENDS_CPU_INPUT_ROWS_H
#define MIDGE_BACKENDS_CPU_INPUT_ROWS_H

#include "backends/cpu/cpu.h"

// `rows` is the operand of the node's input. If the node is a BATCH_MATMUL with adj_x, this emits a
// step that transposes the input, and changes `rows` to its result. `last` is the last node of the
// node's group.
midge_status midge_transpose_to_rows(midge_node *node, midge_node *last, midge_operand *rows);

#endif
