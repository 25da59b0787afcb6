// Preparing: the checks that all operators share, then the operator's own, then folding.

#include <string.h>

#include "base/shape.h"
#include "graph/fold.h"
#include "graph/table.h"

static midge_status check_arity(const midge_node *node) {
    const midge_arity arity = node->def->arity;
    const unsigned inputs = node->file.inputs.count;
    const unsigned outputs = node->file.outputs.count;
    if (inputs < arity.min_inputs)
        return midge_invalid(node, "has %u inputs, expected at least %d", inputs, arity.min_inputs);
    if (inputs > arity.max_inputs && arity.max_inputs != MIDGE_ANY_COUNT)
        return midge_invalid(node, "has %u inputs, expected at most %d", inputs, arity.max_inputs);
    if (outputs != arity.outputs && arity.outputs != MIDGE_ANY_COUNT)
        return midge_invalid(node, "has %u outputs, expected %d", outputs, arity.outputs);
    return MIDGE_OK;
}

static midge_status check_readable(midge_graph *graph, int32_t index) {
    static const char *const storages[] = {
        [MIDGE_STORAGE_SPARSE] = "sparse",
        [MIDGE_STORAGE_COMPRESSED] = "compressed",
        [MIDGE_STORAGE_EXTERNAL] = "stored in another file",
        [MIDGE_STORAGE_VARIABLE] = "a variable",
    };
    midge_tensor_record *record = &graph->tensors[index];
    if (record->origin != MIDGE_ORIGIN_UNSET)
        return MIDGE_OK;

    const midge_tensor tensor = midge_graph_tensor(graph, index);
    const midge_storage storage = midge_file_storage(&graph->file, index);
    if (storage != MIDGE_STORAGE_NONE)
        return midge_tensor_fail(graph->error, &tensor, MIDGE_ERROR_UNSUPPORTED,
                                 "is %s, which is not supported", storages[storage]);
    if (midge_shape_count(&tensor.shape) != 0)
        return midge_tensor_fail(graph->error, &tensor, MIDGE_ERROR_MODEL,
                                 "is read, but it has no data and no earlier node writes it");
    // A file cannot tell an empty constant from a tensor without data.
    record->origin = MIDGE_ORIGIN_CONSTANT;
    record->place = (midge_operand){MIDGE_REGION_FILE, 0};
    return MIDGE_OK;
}

static midge_status check_inputs(const midge_node *node) {
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        const int32_t index = midge_vector_int32(node->file.inputs, i);
        if (index >= 0)
            MIDGE_TRY(check_readable(node->graph, index));
        else if (i < node->def->arity.min_inputs || node->def->arity.max_inputs == MIDGE_ANY_COUNT)
            return midge_invalid(node, "input %u is omitted, but it is not optional", (unsigned)i);
    }
    return MIDGE_OK;
}

static midge_status check_outputs_present(const midge_node *node) {
    for (uint32_t i = 0; i < node->file.outputs.count; i++) {
        if (midge_vector_int32(node->file.outputs, i) < 0)
            return midge_invalid(node, "output %u is omitted", (unsigned)i);
    }
    return MIDGE_OK;
}

static midge_status take_outputs(const midge_node *node) {
    for (uint32_t i = 0; i < node->file.outputs.count; i++) {
        const midge_tensor output = midge_node_output(node, i);
        midge_tensor_record *record = &node->graph->tensors[output.index];
        if (record->origin != MIDGE_ORIGIN_UNSET)
            return midge_invalid_tensor(node, &output, "is written, but it already has a value");
        record->origin = MIDGE_ORIGIN_RUNTIME;
    }
    return MIDGE_OK;
}

static midge_status prepare_node(midge_node *node) {
    MIDGE_TRY(check_arity(node));
    MIDGE_TRY(check_inputs(node));
    MIDGE_TRY(check_outputs_present(node));

    midge_graph *graph = node->graph;
    if (node->def->options_size) {
        node->options = midge_allocate(graph->memory, MIDGE_TEMPORARY, 1, node->def->options_size);
        if (!node->options)
            return MIDGE_ERROR_MEMORY;
        memset(node->options, 0, node->def->options_size);
        graph->nodes[node->index].options = node->options;
    }
    MIDGE_TRY(node->def->prepare(node));
    MIDGE_TRY(take_outputs(node));
    return midge_fold_if_constant(node);
}

midge_status midge_graph_prepare(midge_graph *graph) {
    graph->awaits_data = false;
    for (; graph->prepared < graph->file.nodes.count; graph->prepared++) {
        const midge_file_node file_node = midge_file_node_at(&graph->file, graph->prepared);
        const midge_signature signature = midge_signature_of(&graph->file, &file_node);
        graph->nodes[graph->prepared] =
            (midge_node_record){.row = (uint16_t)midge_find_row(graph->settings, &signature, 0)};

        midge_node node = midge_graph_node(graph, graph->prepared);
        const midge_status status = prepare_node(&node);
        if (graph->awaits_data && graph->memory->heap)
            return MIDGE_OK;
        MIDGE_TRY(midge_node_blame(&node, status));
    }
    for (uint32_t i = 0; i < graph->file.outputs.count; i++)
        MIDGE_TRY(check_readable(graph, midge_vector_int32(graph->file.outputs, i)));
    return MIDGE_OK;
}
