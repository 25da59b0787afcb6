#include "ops/recurrent/variable.h"

static bool is_marked_variable(const midge_node *node, const midge_tensor *tensor) {
    return tensor->index >= 0 && midge_file_is_variable(&node->graph->file, tensor->index);
}

static bool lists(midge_vector tensors, int32_t index) {
    for (uint32_t i = 0; i < tensors.count; i++) {
        if (midge_vector_int32(tensors, i) == index)
            return true;
    }
    return false;
}

static bool is_read_later(const midge_node *node, int32_t index) {
    const midge_subgraph *file = &node->graph->file;
    if (node->graph->tensors[index].last_reader == node->index)
        return false;
    // Search the later nodes, because `last_reader` is also extended when the caller keeps every
    // tensor.
    for (uint32_t later = node->index + 1; later < file->nodes.count; later++) {
        if (lists(midge_file_node_at(file, later).inputs, index))
            return true;
    }
    return lists(file->outputs, index);
}

midge_status midge_expect_variable(midge_node *node, const midge_tensor *tensor) {
    if (!is_marked_variable(node, tensor))
        return midge_invalid_tensor(node, tensor, "holds state, but is not a variable");
    if (!midge_node_is_variable(node, tensor) && is_read_later(node, tensor->index))
        return midge_unsupported_tensor(
            node, tensor, "is state that is computed in each run, so nothing later may read it");
    return MIDGE_OK;
}

// A variable that an earlier node computes may be a constant, or share memory with other tensors.
// So steps write to a copy of it.
midge_operand midge_writable_operand(midge_node *node, const midge_tensor *tensor) {
    const midge_operand place = midge_operand_of(node, tensor);
    if (!is_marked_variable(node, tensor) || midge_node_is_variable(node, tensor))
        return place;
    const midge_operand copy = midge_scratch(node, tensor->bytes);
    node->emit_status = midge_emit_bytes(node, place, copy, tensor->bytes);
    return copy;
}
