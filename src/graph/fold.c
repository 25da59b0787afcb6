#include "graph/fold.h"

#include <string.h>

midge_scratch_mark midge_mark_scratch(const midge_graph *graph) {
    return (midge_scratch_mark){graph->memory->used[MIDGE_TEMPORARY], graph->regions.count};
}

void midge_release_scratch(midge_graph *graph, midge_scratch_mark mark) {
    midge_memory_rewind(graph->memory, MIDGE_TEMPORARY, mark.temporary_bytes);
    graph->regions.count = mark.region_count;
}

static bool aim_output(midge_graph *graph, int32_t index, void *destination) {
    graph->tensors[index].origin = MIDGE_ORIGIN_LOOSE;
    return destination && midge_graph_place(graph, destination, &graph->tensors[index].place);
}

// Without an emitter, a node's steps run as they are emitted.
static midge_status run_now(midge_node *node) {
    const midge_scratch_mark mark = midge_mark_scratch(node->graph);
    const midge_status status = midge_node_lower(node, midge_node_row(node, NULL));
    midge_release_scratch(node->graph, mark);
    return status;
}

midge_status midge_fold_if_constant(midge_node *node) {
    midge_graph *graph = node->graph;
    // A deferred node has no deferred input, which bounds the recursion in computing it.
    bool defer = node->def->expands_weights;
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        const midge_tensor input = midge_node_input(node, i);
        if (!midge_node_is_constant(node, &input))
            return MIDGE_OK;
        defer &= input.data != NULL;
    }
    if (!midge_node_row(node, NULL))
        return MIDGE_OK;

    graph->nodes[node->index].folded = true;
    for (uint32_t i = 0; i < node->file.outputs.count; i++) {
        const midge_tensor output = midge_node_output(node, i);
        if (defer) {
            graph->tensors[output.index].origin = MIDGE_ORIGIN_DEFERRED;
            graph->tensors[output.index].place = (midge_operand){MIDGE_REGION_NONE, node->index};
            return MIDGE_OK;
        }
        if (!aim_output(graph, output.index,
                        midge_allocate(graph->memory, MIDGE_TEMPORARY, output.bytes, 1)))
            return MIDGE_ERROR_MEMORY;
    }
    return run_now(node);
}

midge_status midge_copy_constant(midge_graph *graph, int32_t index, void *destination) {
    const midge_tensor_record record = graph->tensors[index];
    if (record.origin != MIDGE_ORIGIN_DEFERRED) {
        const midge_tensor tensor = midge_graph_tensor(graph, index);
        memcpy(destination, tensor.data, tensor.bytes);
        return MIDGE_OK;
    }
    const midge_scratch_mark mark = midge_mark_scratch(graph);
    midge_node producer = midge_graph_node(graph, record.place.offset);
    const midge_status status =
        aim_output(graph, index, destination) ? run_now(&producer) : MIDGE_ERROR_MEMORY;
    graph->tensors[index] = record;
    midge_release_scratch(graph, mark);
    return status;
}
