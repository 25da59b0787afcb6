#include "graph/offline.h"

#include "graph/source_map.h"

// The plan is int32 words: a version, a count of subgraphs, a count of tensors, and then an offset
// for each tensor of each subgraph.
enum { COUNT_WORD = 2, HEADER_WORDS = 3 };

static midge_status check_offsets(const midge_graph *graph) {
    for (int32_t index = 0; (uint32_t)index < graph->file.tensors.count; index++) {
        const midge_tensor tensor = midge_file_tensor(&graph->file, index);
        const int32_t offset = midge_planned_offset(graph, graph->offline_plan, index);
        const int32_t size = (int32_t)midge_type_size(tensor.type);
        if (offset < -1 || (offset > 0 && offset % midge_clamp(size, 1, MIDGE_BUFFER_ALIGNMENT)))
            return midge_tensor_fail(graph->error, &tensor, MIDGE_ERROR_MODEL,
                                     "has the offset %d in the offline memory plan, expected -1 or "
                                     "one that is aligned for %s",
                                     (int)offset, midge_type_name(tensor.type));
    }
    return MIDGE_OK;
}

midge_status midge_find_offline_plan(const midge_graph *graph, const uint8_t **plan) {
    const midge_file file = midge_source_file(graph);
    const midge_vector bytes = midge_file_metadata(file, "OfflineMemoryAllocation");
    if (!bytes.items)
        return MIDGE_OK;
    uint64_t tensors = 0, earlier = 0;
    for (uint32_t i = 0; i < midge_file_vector(file, TFL_MODEL_SUBGRAPHS).count; i++) {
        earlier = i == graph->file.index ? tensors : earlier;
        tensors += midge_file_subgraph(file, i).tensors.count;
    }
    const midge_vector words = {bytes.items, bytes.count / (uint32_t)sizeof(int32_t)};
    if (words.count < HEADER_WORDS + tensors ||
        (uint32_t)midge_vector_int32(words, COUNT_WORD) != tensors)
        return midge_fail(
            graph->error, MIDGE_ERROR_MODEL,
            "the offline memory plan does not have an offset for each of the %llu tensors",
            (unsigned long long)tensors);
    *plan = words.items + (size_t)(HEADER_WORDS + earlier) * sizeof(int32_t);
    return MIDGE_OK;
}

midge_status midge_follow_offline_plan(midge_graph *graph) {
    MIDGE_TRY(midge_find_offline_plan(graph, &graph->offline_plan));
    return graph->offline_plan ? check_offsets(graph) : MIDGE_OK;
}

// Offline plans reuse the memory of inputs, so an input that must survive the run ignores its
// planned offset.
static bool is_kept_input(const midge_graph *graph, int32_t tensor) {
    return graph->tensors[tensor].is_input && !graph->settings->overwrite_inputs;
}

int32_t midge_offline_offset(const midge_graph *graph, const midge_tensor *tensor) {
    if (!graph->offline_plan || !tensor->bytes ||
        graph->tensors[tensor->index].origin > MIDGE_ORIGIN_RUNTIME ||
        is_kept_input(graph, tensor->index))
        return -1;
    return midge_planned_offset(graph, graph->offline_plan, tensor->index);
}
