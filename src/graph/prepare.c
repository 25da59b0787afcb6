// Preparing: the checks that all operators share, then the operator's own, then folding.

#include <string.h>

#include "base/shape.h"
#include "base/strings.h"
#include "format/sparse.h"
#include "graph/fold.h"
#include "graph/in_float32.h"
#include "graph/requantize.h"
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

// Refuses an operator version or an option that is newer than Midge, since ignoring it could give
// wrong results. An operator from the caller or a plug-in must check this itself.
static midge_status check_version_and_options(const midge_node *node) {
    static const midge_field unions[] = {TFL_OPERATOR_BUILTIN_OPTIONS,
                                         TFL_OPERATOR_BUILTIN_OPTIONS2};
    if (node->def->code < 0)
        return MIDGE_OK;
    const int32_t version =
        midge_file_opcode_version(node->graph->file.file, node->file.opcode_index);
    const int newest = midge_tflite_newest_versions[node->def->code];
    if (version > newest)
        return midge_unsupported(node, "has version %d, and the newest known is %d", (int)version,
                                 newest);
    for (size_t i = 0; i < MIDGE_COUNT(unions); i++) {
        const int32_t slot =
            midge_table_newer_field(node->file.table, unions[i], &midge_tflite_schema);
        if (slot >= 0)
            return midge_unsupported(
                node, "sets field %d of its options, which is newer than Midge", (int)slot);
    }
    return MIDGE_OK;
}

static midge_status take_strings(midge_graph *graph, const midge_tensor *tensor) {
    const size_t count = (size_t)midge_shape_count(&tensor->shape);
    if (!midge_strings_are_valid(tensor->data, tensor->bytes, count))
        return midge_tensor_fail(graph->error, tensor, MIDGE_ERROR_MODEL,
                                 "does not hold %zu whole strings", count);
    midge_tensor_record *record = &graph->tensors[tensor->index];
    record->origin = MIDGE_ORIGIN_CONSTANT;
    return midge_graph_place_in_model(graph, tensor->data, tensor->bytes, &record->place)
               ? MIDGE_OK
               : MIDGE_ERROR_MEMORY;
}

static midge_status take_sparse(midge_graph *graph, const midge_tensor *tensor) {
    const midge_status status = midge_sparse_check(&graph->file, tensor->index, graph->error);
    if (status != MIDGE_OK) {
        midge_blame_tensor(graph->error, tensor);
        return status;
    }
    graph->tensors[tensor->index].origin = MIDGE_ORIGIN_DEFERRED;
    graph->tensors[tensor->index].place = (midge_operand){MIDGE_REGION_NONE, MIDGE_NO_PRODUCER};
    return MIDGE_OK;
}

static MIDGE_OWN_FRAME midge_status check_readable(midge_graph *graph, int32_t index) {
    static const char *const storages[] = {
        [MIDGE_STORAGE_COMPRESSED] = "compressed",
        [MIDGE_STORAGE_EXTERNAL] = "stored in another file",
    };
    midge_tensor_record *record = &graph->tensors[index];
    if (record->origin != MIDGE_ORIGIN_UNSET)
        return MIDGE_OK;

    const midge_tensor tensor = midge_file_tensor(&graph->file, index);
    const midge_storage storage = midge_file_storage(&graph->file, index);
    if (storage == MIDGE_STORAGE_VARIABLE)
        return midge_graph_bind_variable(graph, index);
    if (storage == MIDGE_STORAGE_DENSE)
        return take_strings(graph, &tensor);
    if (storage == MIDGE_STORAGE_SPARSE)
        return take_sparse(graph, &tensor);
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

// A compiler such as Vela gives its operator working memory as inputs that nothing writes.
static bool is_scratch(const midge_node *node, int32_t index) {
    const midge_subgraph *file = &node->graph->file;
    if (node->def->code >= 0 || node->graph->tensors[index].origin != MIDGE_ORIGIN_UNSET ||
        midge_file_opcode(file->file, node->file.opcode_index).builtin != TFL_OP_CUSTOM)
        return false;
    const midge_tensor tensor = midge_file_tensor(file, index);
    return tensor.bytes && midge_type_in(tensor.type, MIDGE_SET_PLAIN) &&
           midge_file_storage(file, index) == MIDGE_STORAGE_NONE;
}

static midge_status check_inputs(const midge_node *node) {
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        const int32_t index = midge_vector_int32(node->file.inputs, i);
        if (index >= 0 && !is_scratch(node, index))
            MIDGE_TRY(check_readable(node->graph, index));
        if (index < 0 &&
            (i < node->def->arity.min_inputs || node->def->arity.max_inputs == MIDGE_ANY_COUNT))
            return midge_invalid(node, "input %u is omitted, but it is not optional", (unsigned)i);
    }
    return MIDGE_OK;
}

static void unset_outputs(const midge_node *node) {
    for (uint32_t i = 0; i < node->file.outputs.count; i++) {
        const int32_t index = midge_vector_int32(node->file.outputs, i);
        if (index >= 0)
            node->graph->tensors[index].origin = MIDGE_ORIGIN_UNSET;
    }
}

static midge_status take_outputs(const midge_node *node) {
    for (uint32_t i = 0; i < node->file.outputs.count; i++) {
        const int32_t index = midge_node_output_index(node, i);
        if (index < 0)
            return midge_invalid(node, "output %u is omitted", (unsigned)i);
        midge_tensor_record *record = &node->graph->tensors[index];
        if (record->origin != MIDGE_ORIGIN_UNSET) {
            const midge_tensor output = midge_node_output(node, i);
            return midge_invalid_tensor(node, &output, "is written, but it already has a value");
        }
        record->origin = MIDGE_ORIGIN_RUNTIME;
    }
    return MIDGE_OK;
}

// Makes the next node in `node`, and does all that comes before its operator's `prepare`.
static MIDGE_OWN_FRAME midge_status begin_node(midge_graph *graph, midge_node *node) {
    *node = midge_graph_node(graph, graph->prepared);
    MIDGE_TRY(check_version_and_options(node));
    MIDGE_TRY(check_arity(node));
    MIDGE_TRY(check_inputs(node));
    MIDGE_TRY(take_outputs(node));

    if (node->def->options_size) {
        node->options = midge_allocate(graph->memory, MIDGE_TEMPORARY, 1, node->def->options_size);
        if (!node->options)
            return MIDGE_ERROR_MEMORY;
        memset(node->options, 0, node->def->options_size);
        graph->nodes[node->index].options = node->options;
    }
    return MIDGE_OK;
}

static midge_status prepare_node(midge_graph *graph, midge_node *node) {
    MIDGE_TRY(begin_node(graph, node));
    const midge_status status = MIDGE_HOSTED && midge_needs_float32(node)
                                    ? midge_prepare_in_float32(node)
                                    : node->def->prepare(node);
    if (status == MIDGE_NEEDS_DATA)
        unset_outputs(node);
    MIDGE_TRY(status);
    MIDGE_TRY(midge_check_copied_inputs(node));
    const midge_node_record *record = &graph->nodes[node->index];
    return record->folded || record->is_claimed ? MIDGE_OK : midge_fold_if_constant(node);
}

static MIDGE_OWN_FRAME void start_node_record(midge_graph *graph) {
    const midge_file_node node = midge_file_node_at(&graph->file, graph->prepared);
    midge_node_record *record = &graph->nodes[graph->prepared];
    *record = (midge_node_record){
        .registration = (uint16_t)midge_first_registration(graph->settings, &graph->file, &node)};
    record->is_claimed = midge_is_claimed(graph, graph->prepared, &record->backend);
}

// A node that a plug-in claims is prepared as usual, to infer its shapes. If Midge cannot prepare
// it, the node gets the FOREIGN definition and keeps the file's shapes.
static midge_status prepare_next(midge_graph *graph, midge_node *node) {
    const midge_settings *settings = graph->settings;
    start_node_record(graph);
    midge_node_record *record = &graph->nodes[graph->prepared];
    if (record->registration < settings->operator_count) {
        const midge_status status = prepare_node(graph, node);
        if (status != MIDGE_ERROR_UNSUPPORTED || !record->is_claimed)
            return status;
        unset_outputs(node);
    }
    if (!record->is_claimed) // Its plug-in has failed since the operators were checked.
        *record = (midge_node_record){.backend = (uint8_t)(settings->backend_count - 1),
                                      .is_claimed = true};
    record->registration = (uint16_t)midge_registration_with_code(settings, MIDGE_CODE_FOREIGN);
    return prepare_node(graph, node);
}

midge_status midge_graph_prepare(midge_graph *graph) {
    graph->awaits_data = false;
    for (; graph->prepared < graph->file.nodes.count; graph->prepared++) {
        midge_node node;
        const midge_status status = prepare_next(graph, &node);
        const bool needs_data = status == MIDGE_NEEDS_DATA;
        if (needs_data && graph->memory->heap && !graph->is_live) {
            graph->awaits_data = true;
            return MIDGE_OK;
        }
        MIDGE_TRY(midge_node_blame(&node, needs_data ? MIDGE_ERROR_UNSUPPORTED : status));
        graph->is_live &= graph->nodes[node.index].folded;
    }
    for (uint32_t i = 0; i < graph->file.outputs.count; i++)
        MIDGE_TRY(check_readable(graph, midge_vector_int32(graph->file.outputs, i)));
    return MIDGE_OK;
}
