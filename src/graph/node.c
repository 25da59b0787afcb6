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

static int32_t listed_index(midge_vector list, uint32_t position) {
    return position < list.count ? midge_vector_int32(list, position) : -1;
}

int32_t midge_node_input_index(const midge_node *node, uint32_t position) {
    return listed_index(node->file.inputs, position);
}

int32_t midge_node_output_index(const midge_node *node, uint32_t position) {
    return listed_index(node->file.outputs, position);
}

void midge_node_read_tensor(const midge_node *node, int32_t index, midge_tensor *tensor) {
    if (index < 0)
        *tensor = (midge_tensor){.index = -1, .name = ""};
    else if (midge_runs_in_float32(node))
        *tensor = midge_shown_tensor(node, index);
    else
        midge_graph_read_tensor(node->graph, index, tensor);
}

static MIDGE_ALWAYS_INLINE midge_tensor tensor_numbered(const midge_node *node, int32_t index) {
    midge_tensor tensor;
    midge_node_read_tensor(node, index, &tensor);
    return tensor;
}

midge_tensor midge_node_input(const midge_node *node, uint32_t position) {
    return tensor_numbered(node, midge_node_input_index(node, position));
}

midge_tensor midge_node_output(const midge_node *node, uint32_t position) {
    return tensor_numbered(node, midge_node_output_index(node, position));
}

int32_t midge_node_intermediate_index(const midge_node *node, uint32_t position) {
    return listed_index(midge_table_vector(node->file.table, TFL_OPERATOR_INTERMEDIATES), position);
}

midge_tensor midge_node_intermediate(const midge_node *node, uint32_t position) {
    return tensor_numbered(node, midge_node_intermediate_index(node, position));
}

static midge_type type_of_tensor(const midge_node *node, int32_t index) {
    if (index < 0)
        return MIDGE_TYPE_NONE;
    return midge_runs_in_float32(node) ? midge_shown_tensor(node, index).type
                                       : midge_file_type(&node->graph->file, index);
}

midge_type midge_node_input_type(const midge_node *node, uint32_t position) {
    return type_of_tensor(node, midge_node_input_index(node, position));
}

midge_type midge_node_output_type(const midge_node *node, uint32_t position) {
    return type_of_tensor(node, midge_node_output_index(node, position));
}

MIDGE_OWN_FRAME size_t midge_node_input_bytes(const midge_node *node, uint32_t position) {
    midge_tensor tensor;
    midge_node_read_tensor(node, midge_node_input_index(node, position), &tensor);
    return tensor.bytes;
}

MIDGE_OWN_FRAME size_t midge_node_output_bytes(const midge_node *node, uint32_t position) {
    midge_tensor tensor;
    midge_node_read_tensor(node, midge_node_output_index(node, position), &tensor);
    return tensor.bytes;
}

MIDGE_OWN_FRAME float midge_node_input_scale(const midge_node *node, uint32_t position) {
    midge_tensor tensor;
    midge_node_read_tensor(node, midge_node_input_index(node, position), &tensor);
    return tensor.scale;
}

MIDGE_OWN_FRAME float midge_node_output_scale(const midge_node *node, uint32_t position) {
    midge_tensor tensor;
    midge_node_read_tensor(node, midge_node_output_index(node, position), &tensor);
    return tensor.scale;
}

MIDGE_OWN_FRAME int32_t midge_node_input_zero_point(const midge_node *node, uint32_t position) {
    midge_tensor tensor;
    midge_node_read_tensor(node, midge_node_input_index(node, position), &tensor);
    return tensor.zero_point;
}

MIDGE_OWN_FRAME midge_shape midge_node_input_shape(const midge_node *node, uint32_t position) {
    midge_tensor tensor;
    midge_node_read_tensor(node, midge_node_input_index(node, position), &tensor);
    return tensor.shape;
}

MIDGE_OWN_FRAME midge_shape midge_node_output_shape(const midge_node *node, uint32_t position) {
    midge_tensor tensor;
    midge_node_read_tensor(node, midge_node_output_index(node, position), &tensor);
    return tensor.shape;
}

static MIDGE_OWN_FRAME midge_status refuse_output_type(midge_node *node, uint32_t position,
                                                       midge_type type) {
    const midge_tensor output = midge_node_output(node, position);
    return midge_invalid_tensor(node, &output, "has type %s, expected %s",
                                midge_type_name(output.type), midge_type_name(type));
}

midge_status midge_node_set_output(midge_node *node, uint32_t position, midge_type type,
                                   const midge_shape *shape) {
    if (midge_node_output_type(node, position) != type)
        return refuse_output_type(node, position, type);
    return midge_graph_set_shape(node->graph, midge_node_output_index(node, position), shape);
}

midge_status midge_node_give_output(midge_node *node, uint32_t position, midge_type type,
                                    const midge_shape *shape, uint64_t string_bytes, void **data) {
    MIDGE_TRY(midge_node_set_output(node, position, type, shape));
    midge_tensor output;
    midge_node_read_tensor(node, midge_node_output_index(node, position), &output);
    if (string_bytes > MIDGE_MAX_TENSOR_BYTES)
        return midge_unsupported_tensor(node, &output, "is past the limit of 2 GiB for a tensor");
    midge_node_finish(node);
    const size_t bytes = type == MIDGE_STRING ? (size_t)string_bytes : output.bytes;
    return midge_allocate_constant(node->graph, output.index, bytes, true, data);
}

static bool is_constant_tensor(const midge_node *node, int32_t index) {
    return index < 0 || node->graph->tensors[index].origin >= MIDGE_ORIGIN_CONSTANT;
}

bool midge_node_is_constant(const midge_node *node, const midge_tensor *input) {
    return is_constant_tensor(node, input->index);
}

bool midge_node_input_is_constant(const midge_node *node, uint32_t position) {
    return is_constant_tensor(node, midge_node_input_index(node, position));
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

static MIDGE_OWN_FRAME bool is_registration_for(const midge_node *node, uint32_t registration) {
    const midge_operator_key key =
        midge_operator_key_of(&node->graph->file, &node->file, node->def);
    return midge_find_registration(node->graph->settings, &key, registration) == registration;
}

const midge_operator *midge_node_registration(midge_node *node, const midge_backend *backend) {
    const midge_settings *settings = node->graph->settings;
    if (node->def->code == MIDGE_CODE_FOREIGN || (backend && midge_node_requantizes(node)) ||
        (backend && midge_runs_in_float32(node)))
        return NULL;
    const uint32_t first = node->graph->nodes[node->index].registration;
    const int32_t code = settings->operators[first]->def->code;
    for (uint32_t i = first; i < settings->operator_count; i++) {
        const midge_operator *registration = settings->operators[i];
        if (registration->backend == backend && registration->def &&
            registration->def->code == code && (i == first || is_registration_for(node, i)) &&
            (!registration->claims || registration->claims(node)))
            return registration;
    }
    return NULL;
}

// Returns whether any output has bytes. An empty one still needs a place, and gets it here.
static MIDGE_OWN_FRAME bool place_empty_outputs(midge_node *node) {
    bool has_bytes = false;
    for (uint32_t i = 0; i < node->file.outputs.count; i++) {
        if (midge_node_output_bytes(node, i))
            has_bytes = true;
        else
            midge_output_operand(node, i);
    }
    return has_bytes;
}

midge_status midge_node_lower(midge_node *node, const midge_operator *registration) {
    const bool has_work = place_empty_outputs(node) || node->def->has_effects;
    if (has_work && midge_runs_in_float32(node))
        MIDGE_TRY(midge_lower_in_float32(node, registration));
    else if (has_work)
        MIDGE_TRY(node->def->copied_inputs && midge_node_requantizes(node)
                      ? node->graph->settings->lower_requantizing(node, registration)
                      : registration->lower(node));
    return node->emit_status;
}
