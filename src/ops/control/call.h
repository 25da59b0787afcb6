// What the operators that call subgraphs share. A call's arguments are the node's inputs from some
// position on.

#ifndef MIDGE_OPS_CONTROL_CALL_H
#define MIDGE_OPS_CONTROL_CALL_H

#include "graph/callee.h"
#include "ops/op.h"
#include "steps/control/control.h"

typedef struct midge_call_site {
    midge_subgraph subgraph;
    uint32_t first_argument;
    const midge_subgraph *loop_body; // In a loop, what changes the arguments. Otherwise NULL.
} midge_call_site;

// For a node's options.
typedef struct midge_callee {
    MIDGE_WIDE(midge_graph *, graph);
} midge_callee;

static inline midge_callees midge_node_callees(const midge_node *node) {
    return midge_file_callees(node->graph->file.file, &node->file);
}

// Finds one of those by position, and checks that its inputs have the arguments' types.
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

// Tells the callee where an argument is. Do so for each, and then lower it.
void midge_pass_argument(midge_callee callee, uint32_t position, midge_operand argument);

// Where a lowered callee leaves a result.
midge_operand midge_result_operand(midge_callee callee, uint32_t position);

// Emits the whole of a call that is not in a loop, up to the node's outputs.
midge_status midge_lower_call(midge_node *node, midge_callee callee, uint32_t first_argument);

// Emits a step that runs the block after it if `selector` is from min to max, or else if it isn't.
midge_status midge_begin_when(midge_node *node, midge_operand selector, midge_when_params test,
                              midge_block_start *block);

// For calls that cannot be planned ahead ----------------------------------------------------------

// Waits for a run, and then gives the arguments with their data.
midge_status midge_await_arguments(midge_node *node, const midge_call_site *site,
                                   midge_tensor **arguments);

// The caller frees the results, even after a failure.
midge_status midge_evaluate(midge_node *node, const midge_call_site *site,
                            const midge_tensor *arguments, midge_values *results);

midge_status midge_give_results(midge_node *node, const midge_tensor *results);

// All three in turn.
midge_status midge_evaluate_call(midge_node *node, const midge_call_site *site);

#endif
