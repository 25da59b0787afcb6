// The passes, each in a file of its own. rewrite.c lists them in the order in which they run.
//
// A pass changes no integer result, and changes floats only by rounding. It takes time in
// proportion to the size of the graph.

#ifndef MIDGE_REWRITE_PASSES_H
#define MIDGE_REWRITE_PASSES_H

#include "rewrite/ir.h"

// Most passes look at one node, and at those before it. They are called for each node in order, and
// may remove that node and earlier ones. The nodes that they add are not visited.
typedef void midge_node_pass(midge_ir *ir, midge_ir_node *node);

midge_node_pass midge_inline_composite;
midge_node_pass midge_fuse_dilation;
midge_node_pass midge_fuse_prelu;
midge_node_pass midge_fuse_gate;
midge_node_pass midge_fuse_norm;
midge_node_pass midge_fuse_rotary;
midge_node_pass midge_cancel_transposes;
midge_node_pass midge_fuse_attention;
midge_node_pass midge_use_adjoint;
midge_node_pass midge_keep_table_compressed;

// The others look at the whole graph.
void midge_widen(midge_ir *ir);

// This one takes an IR that has just been read, since it must know
// which plug-in claims each node.
void midge_order_nodes(midge_ir *ir);

#endif
