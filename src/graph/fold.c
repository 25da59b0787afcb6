#include "graph/fold.h"

#include <string.h>

#include "format/sparse.h"

// Results up to this size are always folded, since shapes may depend on them.
enum { SMALL_RESULT_BYTES = 1024 };

// The longest chain of deferred nodes, which bounds the recursion in computing a deferred constant.
// 2 allows DENSIFY and then DEQUANTIZE. 4 also allows a RESHAPE and a TRANSPOSE.
enum { MAX_DEFERRALS = 2, MAX_DEFERRALS_ON_HEAP = 4 };

// On the heap, a folded result stays as long as its plan. Rearranged weights of this size are
// deferred instead, so that the model keeps just the one copy that its plans share.
enum { LARGE_RESULT_BYTES = 64 << 10 };

midge_scratch_mark midge_mark_scratch(const midge_graph *graph) {
    return (midge_scratch_mark){graph->memory->used[MIDGE_TEMPORARY], graph->root->regions.count};
}

void midge_release_scratch(midge_graph *graph, midge_scratch_mark mark) {
    midge_memory_rewind(graph->memory, MIDGE_TEMPORARY, mark.temporary_bytes);
    graph->root->regions.count = mark.region_count;
}

static bool aim_output(midge_graph *graph, int32_t index, void *destination) {
    graph->tensors[index].origin = MIDGE_ORIGIN_NEEDS_COPY;
    return destination && midge_graph_place(graph, destination, &graph->tensors[index].place);
}

midge_status midge_allocate_constant(midge_graph *graph, int32_t index, size_t bytes,
                                     bool is_per_plan, void **data) {
    *data = midge_allocate(graph->memory, MIDGE_TEMPORARY, bytes, 1);
    if (!aim_output(graph, index, *data))
        return MIDGE_ERROR_MEMORY;
    graph->tensors[index].is_per_plan = is_per_plan;
    // On the heap, temporary memory stays as long as the plan does.
    if (is_per_plan && graph->memory->heap)
        graph->tensors[index].origin = MIDGE_ORIGIN_CONSTANT;
    return MIDGE_OK;
}

bool midge_node_has_per_plan_input(const midge_node *node) {
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        const int32_t index = midge_vector_int32(node->file.inputs, i);
        if (index >= 0 && node->graph->tensors[index].is_per_plan)
            return true;
    }
    return false;
}

// Without an emitter, a node's steps run as they are emitted.
static midge_status run_now(midge_node *node) {
    const midge_scratch_mark mark = midge_mark_scratch(node->graph);
    const midge_status status = midge_node_lower(node, midge_node_registration(node, NULL));
    midge_release_scratch(node->graph, mark);
    return status;
}

static uint64_t output_bytes(const midge_node *node) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < node->file.outputs.count; i++)
        bytes += midge_node_output_bytes(node, i);
    return bytes;
}

static MIDGE_OWN_FRAME void unfold(midge_node *node) {
    node->graph->nodes[node->index].folded = false;
    for (uint32_t i = 0; i < node->file.outputs.count; i++) {
        midge_tensor_record *record = &node->graph->tensors[midge_node_output_index(node, i)];
        *record = (midge_tensor_record){.shape = record->shape,
                                        .last_reader = record->last_reader,
                                        .origin = MIDGE_ORIGIN_RUNTIME};
    }
}

static bool should_defer(const midge_node *node, uint64_t bytes, uint8_t deferrals) {
    if (!MIDGE_HOSTED || !node->graph->memory->heap)
        return node->def->expands_weights && deferrals < MAX_DEFERRALS;
    const bool rearranges =
        node->def->code == TFL_OP_TRANSPOSE || node->def->code == TFL_OP_RESHAPE;
    return (node->def->expands_weights || (rearranges && bytes >= LARGE_RESULT_BYTES)) &&
           deferrals < MAX_DEFERRALS_ON_HEAP;
}

midge_status midge_fold_if_constant(midge_node *node) {
    midge_graph *graph = node->graph;
    if (node->def->has_effects || node->def->is_costly)
        return MIDGE_OK;
    uint8_t deferrals = 0;
    uint64_t input_bytes = 0;
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        if (!midge_node_input_is_constant(node, i))
            return MIDGE_OK;
        const int32_t index = midge_node_input_index(node, i);
        if (index >= 0)
            deferrals = MIDGE_MAX(deferrals, graph->tensors[index].deferrals);
        input_bytes += midge_node_input_bytes(node, i);
    }
    // A constant keeps its memory for good. So a large result that is bigger than its inputs, such
    // as that of FILL, is computed in the run instead.
    const bool is_per_plan = midge_node_has_per_plan_input(node);
    const uint64_t bytes = output_bytes(node);
    const bool expands = node->def->expands_weights;
    const bool may_keep = !is_per_plan && (graph->memory->heap || !node->def->saves_memory);
    const bool is_weights = may_keep && (expands || bytes <= input_bytes);
    if ((bytes > SMALL_RESULT_BYTES && !is_weights) || !midge_node_registration(node, NULL))
        return MIDGE_OK;

    midge_node_finish(node);
    const bool defer =
        !is_per_plan && node->file.outputs.count == 1 && should_defer(node, bytes, deferrals);
    for (uint32_t i = 0; i < node->file.outputs.count; i++) {
        const int32_t index = midge_node_output_index(node, i);
        if (midge_has_folded_writers(graph))
            midge_folded_writers(graph)[index] = node->index;
        if (defer) {
            graph->tensors[index].deferrals = (uint8_t)(deferrals + 1);
            graph->tensors[index].origin = MIDGE_ORIGIN_DEFERRED;
            graph->tensors[index].place = (midge_operand){MIDGE_REGION_NONE, node->index};
            return MIDGE_OK;
        }
        void *data;
        MIDGE_TRY(midge_allocate_constant(graph, index, midge_node_output_bytes(node, i),
                                          is_per_plan, &data));
    }
    const midge_status status = run_now(node);
    if (status != MIDGE_ERROR_MODEL || !graph->caller)
        return status;
    // Folding found bad data in a called subgraph, which might never run. So undo the folding, and
    // leave the error to a run that reaches the node.
    unfold(node);
    return MIDGE_OK;
}

midge_status midge_copy_constant(midge_graph *graph, int32_t index, void *destination) {
    const midge_tensor_record record = graph->tensors[index];
    if (record.origin != MIDGE_ORIGIN_DEFERRED) {
        const midge_tensor tensor = midge_graph_tensor(graph, index);
        memcpy(destination, tensor.data, tensor.bytes);
        return MIDGE_OK;
    }
    if (record.place.offset == MIDGE_NO_PRODUCER) {
        midge_sparse_expand(&graph->file, index, destination);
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
