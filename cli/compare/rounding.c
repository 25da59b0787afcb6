#include "compare/rounding.h"

#include <stdlib.h>

#include "tensor.h"

static bool is_state(const midge_subgraph *subgraph, int32_t tensor) {
    return midge_file_storage(subgraph, tensor) == MIDGE_STORAGE_VARIABLE;
}

static bool is_changing_float(const midge_subgraph *subgraph, int32_t tensor) {
    return (midge_file_storage(subgraph, tensor) == MIDGE_STORAGE_NONE ||
            is_state(subgraph, tensor)) &&
           midge_type_in(midge_file_tensor(subgraph, tensor).type, MIDGE_SET_REAL);
}

// Weights may have a scale for each channel or block, which midge_tensor does not show.
bool rounding_has_scales(const midge_subgraph *subgraph, int32_t tensor) {
    const midge_quantization quantization = midge_file_quantization(subgraph, tensor);
    return (quantization.scales.count || quantization.has_details) &&
           !midge_type_in(midge_file_tensor(subgraph, tensor).type, MIDGE_SET_REAL);
}

static bool is_any(const midge_subgraph *subgraph, midge_vector tensors,
                   bool (*test)(const midge_subgraph *subgraph, int32_t tensor)) {
    for (uint32_t i = 0; i < tensors.count; i++) {
        const int32_t tensor = midge_vector_int32(tensors, i);
        if (tensor >= 0 && test(subgraph, tensor))
            return true;
    }
    return false;
}

// A hybrid layer has float inputs and quantised weights. QUANTIZE has a quantised output.
static bool rounds(const midge_subgraph *subgraph, const midge_file_node *node) {
    return is_any(subgraph, node->inputs, is_changing_float) &&
           (is_any(subgraph, node->inputs, rounding_has_scales) ||
            is_any(subgraph, node->outputs, rounding_has_scales));
}

// Both sides get identical model inputs, so a node that rounds only those cannot differ.
static bool reads_only_inputs(const midge_subgraph *subgraph, const midge_file_node *node,
                              const bool *is_input) {
    for (uint32_t i = 0; i < node->inputs.count; i++) {
        const int32_t tensor = midge_vector_int32(node->inputs, i);
        if (tensor >= 0 && is_changing_float(subgraph, tensor) && !is_input[tensor])
            return false;
    }
    return true;
}

static bool is_in_subgraph(const midge_subgraph *subgraph, bool is_entry) {
    bool *is_input = allocate(subgraph->tensors.count, sizeof *is_input);
    for (uint32_t i = 0; is_entry && i < subgraph->inputs.count; i++)
        is_input[midge_vector_int32(subgraph->inputs, i)] = true;
    bool is_found = false;
    for (uint32_t i = 0; i < subgraph->nodes.count && !is_found; i++) {
        const midge_file_node node = midge_file_node_at(subgraph, i);
        is_found = rounds(subgraph, &node) && !reads_only_inputs(subgraph, &node, is_input);
    }
    free(is_input);
    return is_found;
}

static bool has_calls(const midge_subgraph *subgraph) {
    for (uint32_t i = 0; i < subgraph->nodes.count; i++) {
        const midge_file_node node = midge_file_node_at(subgraph, i);
        if (midge_file_callees(subgraph->file, &node).count)
            return true;
    }
    return false;
}

bool rounding_is_in_model(const midge_subgraph *entry) {
    const uint32_t count = midge_file_vector(entry->file, TFL_MODEL_SUBGRAPHS).count;
    bool is_found = is_in_subgraph(entry, true);
    const bool may_call = has_calls(entry);
    for (uint32_t i = 0; may_call && i < count && !is_found; i++) {
        const midge_subgraph subgraph = midge_file_subgraph(entry->file, i);
        is_found = i != entry->index && is_in_subgraph(&subgraph, false);
    }
    return is_found;
}

bool rounding_may_be_within(const midge_subgraph *subgraph, uint32_t node) {
    const midge_file_node source = midge_file_node_at(subgraph, node);
    const midge_callees callees = midge_file_callees(subgraph->file, &source);
    const uint32_t count = midge_file_vector(subgraph->file, TFL_MODEL_SUBGRAPHS).count;
    for (uint32_t i = 0; i < callees.count; i++) {
        const uint32_t index = (uint32_t)midge_callees_at(&callees, i);
        if (index >= count)
            continue;
        const midge_subgraph callee = midge_file_subgraph(subgraph->file, index);
        if (is_in_subgraph(&callee, false) || has_calls(&callee))
            return true;
    }
    return rounds(subgraph, &source) && is_any(subgraph, source.inputs, is_state);
}
