#include "graph/callee.h"

#include "base/limits.h"
#include "graph/fold.h"
#include "graph/source_map.h"

enum {
    // Towards MIDGE_MAX_CALLEE_SIZE, a call counts as 8 tensors or nodes, which take about as much
    // memory as its graph.
    CALL_SIZE = 8,
    // A list of inputs or outputs can name one tensor any number of times, so every 16 items of
    // such a list count as one more tensor.
    LIST_ITEMS = 16,
    // The room for a midge_graph. It is fixed, so that the size of a caller's buffer does not
    // depend on the size of a pointer.
    GRAPH_BYTES = 208,
};

_Static_assert(sizeof(midge_graph) <= GRAPH_BYTES, "a graph has outgrown its room");

midge_status midge_callee_find(midge_node *node, int32_t index, midge_subgraph *subgraph) {
    const midge_file file = node->graph->file.file;
    const uint32_t count = midge_file_vector(file, TFL_MODEL_SUBGRAPHS).count;
    if (index < 0 || (uint32_t)index >= count)
        return midge_invalid(node, "calls subgraph %d, but there are %u", (int)index,
                             (unsigned)count);
    // An empty subgraph has a meaning of its own, so one that was left out must not pass for one.
    if (midge_is_rewritten(node->graph) && !node->graph->source_map->subgraphs[index].sources)
        return midge_invalid(node, "uses subgraph %d, which a rewrite has left out", (int)index);
    int depth = 0;
    for (const midge_graph *graph = node->graph; graph; graph = graph->caller, depth++) {
        if (graph->file.index == (uint32_t)index)
            return midge_invalid(node, "calls subgraph %d from within itself", (int)index);
    }
    if (depth > MIDGE_MAX_CALL_DEPTH)
        return midge_unsupported(node, "nests calls past the limit of %d", MIDGE_MAX_CALL_DEPTH);
    *subgraph = midge_file_subgraph(file, (uint32_t)index);
    return MIDGE_OK;
}

midge_graph midge_callee_of(const midge_node *node, const midge_subgraph *subgraph) {
    const midge_graph *caller = node->graph;
    return (midge_graph){
        .file = *subgraph,
        .settings = caller->settings,
        .memory = caller->memory,
        .error = caller->error,
        .source_map = caller->source_map,
        .caller = caller,
        .outer_node = caller->caller ? caller->outer_node : midge_node_number(node),
        .root = caller->root,
    };
}

// The file's check has bounded the lists, so this cannot overflow.
static uint32_t size_of_call(const midge_subgraph *subgraph) {
    uint32_t size = CALL_SIZE + subgraph->tensors.count + subgraph->nodes.count +
                    (subgraph->inputs.count + subgraph->outputs.count) / LIST_ITEMS;
    for (uint32_t i = 0; i < subgraph->nodes.count; i++)
        size += midge_file_node_at(subgraph, i).inputs.count / LIST_ITEMS;
    return size;
}

midge_status midge_callee_start(midge_node *node, const midge_subgraph *subgraph,
                                midge_graph **callee) {
    midge_graph *root = node->graph->root;
    root->callee_size += size_of_call(subgraph);
    if (root->callee_size > MIDGE_MAX_CALLEE_SIZE)
        return midge_unsupported(node,
                                 "takes called subgraphs past the limit of %d tensors and nodes",
                                 MIDGE_MAX_CALLEE_SIZE);
    *callee = midge_allocate(root->memory, MIDGE_TEMPORARY, 1, GRAPH_BYTES);
    if (!*callee)
        return MIDGE_ERROR_MEMORY;
    **callee = midge_callee_of(node, subgraph);
    return midge_graph_start(*callee);
}

midge_status midge_callee_bind(midge_node *node, midge_graph *callee, uint32_t position,
                               midge_tensor argument, bool stays) {
    const int32_t index = midge_vector_int32(callee->file.inputs, position);
    midge_tensor_record *record = &callee->tensors[index];
    *record =
        (midge_tensor_record){.last_reader = record->last_reader, .origin = MIDGE_ORIGIN_RUNTIME};
    MIDGE_TRY(midge_graph_set_shape(callee, index, &argument.shape));
    if (!stays || !midge_node_is_constant(node, &argument))
        return MIDGE_OK;

    const midge_tensor_record *source = &node->graph->tensors[argument.index];
    record->is_per_plan = true; // Another call may pass another constant.
    if (source->origin != MIDGE_ORIGIN_DEFERRED) {
        record->origin = source->origin;
        record->place = source->place;
        return MIDGE_OK;
    }
    void *data;
    MIDGE_TRY(midge_allocate_constant(callee, index, argument.bytes, true, &data));
    return midge_copy_constant(node->graph, argument.index, data);
}
