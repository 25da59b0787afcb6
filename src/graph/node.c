#include "graph/node.h"

#include <string.h>

#include "base/limits.h"
#include "graph/emit.h"
#include "graph/fold.h"
#include "graph/in_float32.h"
#include "graph/requantize.h"
#include "graph/table.h"

midge_node midge_graph_node(midge_graph *graph, uint32_t index) {
    const midge_node_record *record = &graph->nodes[index];
    return (midge_node){
        .graph = graph,
        .index = index,
        .file = midge_file_node_at(&graph->file, index),
        .def = graph->settings->operators[record->registration]->def,
        .options = record->options,
        .error = graph->error,
    };
}

midge_status midge_node_blame(const midge_node *node, midge_status status) {
    if (status == MIDGE_OK || status == MIDGE_ERROR_MEMORY || !node->error)
        return status;
    // In deeply nested calls, stop naming each caller once the message is half full. Otherwise the
    // names would push the cause off the end.
    if (node->graph->caller && strlen(node->error->message) > sizeof node->error->message / 2 &&
        node->error->node >= 0)
        return status;
    const midge_subgraph source = midge_source_subgraph(node->graph);
    const uint32_t number = midge_node_number(node);
    midge_blame_node(node->error, &source, number);
    if (node->graph->caller)
        midge_error_prepend(node->error, "in subgraph %u, ", (unsigned)node->graph->file.index);
    node->error->node = (int32_t)number;
    return status;
}

static midge_tensor tensor_in(const midge_node *node, midge_vector list, uint32_t position) {
    const int32_t index = position < list.count ? midge_vector_int32(list, position) : -1;
    if (index >= 0 && midge_runs_in_float32(node))
        return midge_shown_tensor(node, index);
    return index < 0 ? (midge_tensor){.index = -1, .name = ""}
                     : midge_graph_tensor(node->graph, index);
}

midge_tensor midge_node_input(const midge_node *node, uint32_t position) {
    return tensor_in(node, node->file.inputs, position);
}

midge_tensor midge_node_output(const midge_node *node, uint32_t position) {
    return tensor_in(node, node->file.outputs, position);
}

midge_tensor midge_node_intermediate(const midge_node *node, uint32_t position) {
    return tensor_in(node, midge_table_vector(node->file.table, TFL_OPERATOR_INTERMEDIATES),
                     position);
}

midge_status midge_node_set_output(midge_node *node, uint32_t position, midge_type type,
                                   const midge_shape *shape) {
    const midge_tensor output = midge_node_output(node, position);
    if (output.type != type)
        return midge_invalid_tensor(node, &output, "has type %s, expected %s",
                                    midge_type_name(output.type), midge_type_name(type));
    return midge_graph_set_shape(node->graph, output.index, shape);
}

midge_status midge_node_give_output(midge_node *node, uint32_t position, midge_type type,
                                    const midge_shape *shape, uint64_t string_bytes, void **data) {
    MIDGE_TRY(midge_node_set_output(node, position, type, shape));
    const midge_tensor output = midge_node_output(node, position);
    if (string_bytes > MIDGE_MAX_TENSOR_BYTES)
        return midge_unsupported_tensor(node, &output, "is past the limit of 2 GiB for a tensor");
    midge_node_finish(node);
    const size_t bytes = type == MIDGE_STRING ? (size_t)string_bytes : output.bytes;
    return midge_allocate_constant(node->graph, output.index, bytes, true, data);
}

bool midge_node_is_constant(const midge_node *node, const midge_tensor *input) {
    return input->index < 0 || node->graph->tensors[input->index].origin >= MIDGE_ORIGIN_CONSTANT;
}

midge_status midge_node_await_run(midge_node *node, const char *reason) {
    if (node->graph->is_live)
        return MIDGE_OK;
    (void)midge_unsupported(node, "%s, which needs an interpreter on the heap", reason);
    return MIDGE_NEEDS_DATA;
}

midge_status midge_node_read(midge_node *node, midge_tensor *input) {
    midge_graph *graph = node->graph;
    const bool is_empty = input->bytes == 0 && input->type != MIDGE_STRING;
    if (is_empty || (input->data && (graph->is_live || !midge_node_is_variable(node, input))))
        return MIDGE_OK;
    if (graph->tensors[input->index].origin == MIDGE_ORIGIN_DEFERRED) {
        input->data = midge_allocate(graph->memory, MIDGE_TEMPORARY, input->bytes, 1);
        return input->data ? midge_copy_constant(graph, input->index, input->data)
                           : MIDGE_ERROR_MEMORY;
    }
    (void)midge_unsupported_tensor(
        node, input, "decides a size but is not constant, which needs an interpreter on the heap");
    return MIDGE_NEEDS_DATA;
}

const midge_operator *midge_node_registration(midge_node *node, const midge_backend *backend) {
    const midge_settings *settings = node->graph->settings;
    if (node->def->code == MIDGE_CODE_FOREIGN || (backend && midge_node_requantizes(node)) ||
        (backend && midge_runs_in_float32(node)))
        return NULL;
    const midge_operator_key key =
        midge_operator_key_of(&node->graph->file, &node->file, node->def);
    for (uint32_t i = node->graph->nodes[node->index].registration; i < settings->operator_count;
         i = midge_find_registration(settings, &key, i + 1)) {
        const midge_operator *registration = settings->operators[i];
        if (registration->backend == backend &&
            (!registration->claims || registration->claims(node)))
            return registration;
    }
    return NULL;
}

midge_status midge_node_lower(midge_node *node, const midge_operator *registration) {
    bool has_work = node->def->has_effects;
    for (uint32_t i = 0; i < node->file.outputs.count; i++) {
        const midge_tensor output = midge_node_output(node, i);
        if (output.bytes)
            has_work = true;
        else
            midge_operand_of(node, &output); // It still needs a place.
    }
    if (has_work && midge_runs_in_float32(node))
        MIDGE_TRY(midge_lower_in_float32(node, registration));
    else if (has_work)
        MIDGE_TRY(node->def->copied_inputs && midge_node_requantizes(node)
                      ? node->graph->settings->lower_requantizing(node, registration)
                      : registration->lower(node));
    return node->emit_status;
}
