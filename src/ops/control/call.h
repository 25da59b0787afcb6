// Helpers for operators that call subgraphs. A call's arguments are the node's inputs from
// `first_argument` on.

#ifndef MIDGE_OPS_CONTROL_CALL_H
#define MIDGE_OPS_CONTROL_CALL_H

#include "graph/callee.h"
#include "ops/op.h"
#include "steps/control/control.h"

typedef struct midge_call_site {
    midge_subgraph subgraph;
    uint32_t first_argument;
    // In a loop, the body that updates the arguments. Otherwise NULL.
    const midge_subgraph *loop_body;
} midge_call_site;

// A prepared subgraph, in a form that a node can keep in its options.
typedef struct midge_callee {
    MIDGE_WIDE(midge_graph *, graph);
} midge_callee;

static inline midge_callees midge_node_callees(const midge_node *node) {
    return midge_file_callees(node->graph->file.file, &node->file);
}

// Finds the node's callee at `position`, and checks that its inputs have the arguments' types.
midge_status midge_find_call(midge_node *node, uint32_t position, uint32_t first_argument,
                             midge_call_site *site);

// Checks that the subgraph's outputs have the types of the node's.
midge_status midge_expect_results(midge_node *node, const midge_call_site *site);

// Leaves callee->graph NULL if the subgraph cannot be planned before it is called.
midge_status midge_prepare_call(midge_node *node, const midge_call_site *site,
                                midge_callee *callee);

static inline midge_tensor midge_call_result(midge_callee callee, uint32_t position) {
    return midge_graph_tensor(callee.graph,
                              midge_vector_int32(callee.graph->file.outputs, position));
}

// Gives the node's outputs the shapes of the callee's results.
midge_status midge_take_result_shapes(midge_node *node, midge_callee callee);

// Tells the callee where an argument is. Call this for each argument before lowering the callee.
void midge_pass_argument(midge_callee callee, uint32_t position, midge_operand argument);

// Where a lowered callee leaves a result.
midge_operand midge_result_operand(midge_callee callee, uint32_t position);

// Emits a whole call, including the copies to the node's outputs. Loops do not use this.
midge_status midge_lower_call(midge_node *node, midge_callee callee, uint32_t first_argument);

// Emits a step that runs the block after it if `selector` is from test.min to test.max. With
// test.is_outside, the block runs if `selector` is outside that range.
midge_status midge_begin_when(midge_node *node, midge_operand selector, midge_when_params test,
                              midge_block_start *block);

// For calls that cannot be planned ahead ----------------------------------------------------------

// Defers the node until a run has computed its inputs, and then gives the arguments with their
// data.
midge_status midge_await_arguments(midge_node *node, const midge_call_site *site,
                                   midge_tensor **arguments);

// Plans and runs the subgraph. The caller frees the results, even after a failure.
midge_status midge_evaluate(midge_node *node, const midge_call_site *site,
                            const midge_tensor *arguments, midge_values *results);

midge_status midge_give_results(midge_node *node, const midge_tensor *results);

// Calls midge_await_arguments, midge_evaluate and midge_give_results in turn.
midge_status midge_evaluate_call(midge_node *node, const midge_call_site *site);

#endif
