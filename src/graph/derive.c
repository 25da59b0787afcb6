// The part of emit.h that makes derived constants.

#include <string.h>

#include "graph/emit_private.h"
#include "graph/fold.h"
#include "graph/source_map.h"

// `source` tells constants apart in the store: a node's number, or a tensor's.
static midge_operand derive(midge_node *node, uint32_t source, bool is_transient,
                            const midge_recipe *recipe) {
    midge_graph *graph = node->graph;
    midge_store *store = node->emitter && !is_transient ? graph->settings->store : NULL;
    void *constant = NULL;
    if (!store) {
        const midge_lifetime lifetime = node->emitter ? MIDGE_LASTING : MIDGE_TEMPORARY;
        constant = midge_allocate(graph->memory, lifetime, recipe->bytes, 1);
        if (!constant)
            return midge_note_failure(node, MIDGE_ERROR_MEMORY);
    }
    const midge_scratch_mark mark = midge_mark_scratch(graph);
    const midge_status status = store ? store->get(store, node, source, recipe, &constant)
                                      : recipe->fill(node, recipe, constant);
    midge_release_scratch(graph, mark);
    midge_record_memory(node, NULL, constant, recipe->bytes);
    return status == MIDGE_OK ? midge_operand_at(node, constant) : midge_note_failure(node, status);
}

midge_operand midge_derive(midge_node *node, const midge_recipe *recipe) {
    // The store knows a node by its number in the file, which a rewritten one shares with others.
    const midge_node_source source = midge_source_of(node->graph, node->index);
    return derive(node, source.node, !source.is_copy || midge_node_has_transient_input(node),
                  recipe);
}

static midge_status fill_with_bytes(midge_node *node, const midge_recipe *recipe, void *constant) {
    (void)node;
    memcpy(constant, recipe->argument, recipe->bytes);
    return MIDGE_OK;
}

midge_operand midge_constant(midge_node *node, const void *bytes, size_t size, uint32_t variant) {
    return midge_derive(node, &(midge_recipe){fill_with_bytes, bytes, variant, size});
}

midge_operand midge_plan_constant(midge_node *node, const void *bytes, size_t size) {
    return derive(node, node->index, true, &(midge_recipe){fill_with_bytes, bytes, .bytes = size});
}

static midge_status fill_with_tensor(midge_node *node, const midge_recipe *recipe, void *constant) {
    const midge_tensor *tensor = recipe->argument;
    return midge_copy_constant(node->graph, tensor->index, constant);
}

midge_operand midge_copied_constant(midge_node *node, const midge_tensor *tensor) {
    midge_tensor_record *record = &node->graph->tensors[tensor->index];
    // A step that runs at once can use temporary memory.
    const void *data = midge_address(midge_graph_regions(node->graph), record->place);
    if (!node->emitter && data && midge_is_aligned_for(tensor->type, data))
        return record->place;

    const midge_recipe copy = {
        .fill = fill_with_tensor, .argument = tensor, .bytes = tensor->bytes};
    const midge_operand place =
        derive(node, (uint32_t)tensor->index,
               record->is_transient || !midge_is_source_tensor(node->graph, tensor->index), &copy);
    if (node->emitter && node->emit_status == MIDGE_OK) {
        record->origin = MIDGE_ORIGIN_CONSTANT;
        record->place = place;
    }
    return place;
}
