// Replaces a STABLEHLO_COMPOSITE with the nodes of its decomposition. Its results then need no
// copy, and other passes can see through it.

#include "ops/control/branch.h"
#include "rewrite/passes.h"

// Whether the callee's nodes mean the same in another subgraph. State is known by the subgraph that
// it is in, and intermediates and blockwise scales refer to that subgraph's tensors by number.
static bool can_move_nodes(midge_graph *callee) {
    for (uint32_t index = 0; index < callee->file.nodes.count; index++) {
        const midge_node node = midge_graph_node(callee, index);
        const bool has_state =
            node.def->has_effects && node.def->code != TFL_OP_STABLEHLO_COMPOSITE;
        if (node.def->code < 0 || has_state ||
            midge_table_vector(node.file.table, TFL_OPERATOR_INTERMEDIATES).count)
            return false;
    }
    for (int32_t index = 0; index < (int32_t)callee->file.tensors.count; index++) {
        if (midge_file_storage(&callee->file, index) == MIDGE_STORAGE_VARIABLE ||
            midge_file_quantization(&callee->file, index).has_details)
            return false;
    }
    return true;
}

// Makes the callee's inputs or outputs stand for the composite's. Fails if one is listed twice, or
// if the two sides of the call read a tensor's elements differently.
static bool bind(const midge_graph *callee, midge_vector indices, midge_ir_tensor *const *outer,
                 midge_ir_tensor **tensors) {
    for (uint32_t i = 0; i < indices.count; i++) {
        const int32_t index = midge_vector_int32(indices, i);
        const midge_ir_tensor inner = {
            .type = midge_file_tensor(&callee->file, index).type,
            .table = midge_vector_table(callee->file.tensors, (uint32_t)index),
        };
        if (tensors[index] || outer[i]->is_variable || !midge_ir_same_format(&inner, outer[i]))
            return false;
        tensors[index] = outer[i];
    }
    return true;
}

static bool computes_its_results(const midge_graph *callee) {
    for (uint32_t i = 0; i < callee->file.outputs.count; i++) {
        const int32_t index = midge_vector_int32(callee->file.outputs, i);
        if (callee->tensors[index].origin != MIDGE_ORIGIN_RUNTIME)
            return false;
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): calls nest at most MIDGE_MAX_CALL_DEPTH deep.
void midge_inline_composite(midge_ir *ir, midge_ir_node *node) {
    if (node->opcode.builtin != TFL_OP_STABLEHLO_COMPOSITE || !node->graph || node->is_claimed)
        return;
    const midge_node composite = midge_graph_node(node->graph, node->index);
    midge_graph *callee = midge_decomposition_of(&composite);
    if (!callee || !can_move_nodes(callee) || !computes_its_results(callee))
        return;
    midge_ir_tensor **tensors =
        midge_ir_allocate(ir, callee->file.tensors.count, sizeof(midge_ir_tensor *));
    if (!tensors || !bind(callee, callee->file.inputs, node->inputs, tensors) ||
        !bind(callee, callee->file.outputs, node->outputs, tensors))
        return;

    for (uint32_t index = 0; index < callee->file.nodes.count && !ir->status; index++) {
        midge_ir_insert_before(ir, node);
        midge_ir_add_callee_node(ir, callee, index, tensors);
        if (!ir->status)
            midge_inline_composite(ir, node->previous);
    }
    midge_ir_remove(ir, node);
}
