#include "graph/graph.h"

#include <string.h>

#include "base/shape.h"
#include "base/strings.h"
#include "graph/bindings.h"
#include "graph/fold.h"
#include "graph/source_map.h"
#include "graph/table.h"

static MIDGE_OWN_FRAME size_t bytes_of_strings(const midge_subgraph *file,
                                               const midge_tensor *tensor) {
    const midge_vector stored = midge_file_data(file, tensor->index);
    if (tensor->data == stored.items)
        return stored.count;
    // An empty tensor of strings may not even have a header to read.
    return tensor->data && midge_shape_count(&tensor->shape) ? midge_strings_size(tensor->data) : 0;
}

// Gives a declared tensor the shape and place in its record.
static void apply_record(const midge_subgraph *file, const midge_tensor_record *record,
                         const midge_region *regions, midge_tensor *tensor) {
    if (record->shape) {
        tensor->shape = (midge_shape){.rank = record->shape[0]};
        memcpy(tensor->shape.dims, record->shape + 1, (size_t)tensor->shape.rank * sizeof(int32_t));
        tensor->bytes = midge_shape_bytes(&tensor->shape, tensor->type);
    }
    if (record->place.region < MIDGE_PENDING)
        tensor->data = midge_address(regions, record->place);
    if (tensor->type == MIDGE_STRING)
        tensor->bytes = bytes_of_strings(file, tensor);
}

midge_tensor midge_describe(const midge_subgraph *file, int32_t index,
                            const midge_tensor_record *record, const midge_region *regions) {
    midge_tensor tensor;
    midge_read_declaration(file, index, &tensor);
    apply_record(file, record, regions, &tensor);
    return tensor;
}

void midge_graph_read_tensor(const midge_graph *graph, int32_t index, midge_tensor *tensor) {
    midge_read_declaration(&graph->file, index, tensor);
    apply_record(&graph->file, &graph->tensors[index], midge_graph_regions(graph), tensor);
}

midge_tensor midge_graph_tensor(const midge_graph *graph, int32_t index) {
    midge_tensor tensor;
    midge_graph_read_tensor(graph, index, &tensor);
    return tensor;
}

#if MIDGE_HOSTED
void midge_warn(const midge_graph *graph, const char *subject, const char *event) {
    midge_error text;
    (void)midge_fail(&text, MIDGE_OK, "%s %s", subject, event);
    if (graph->error)
        midge_error_append(&text, ": %s", graph->error->message);
    if (graph->settings->warn)
        graph->settings->warn(graph->settings->warn_user, text.message);
}
#endif

void midge_blame_tensor(midge_error *error, const midge_tensor *tensor) {
    if (*tensor->name)
        midge_error_prepend(error, "(%.*s) ", 80, tensor->name);
    midge_error_prepend(error, "tensor %d ", (int)tensor->index);
}

void midge_blame_node(midge_error *error, const midge_subgraph *file, uint32_t index) {
    midge_error_prepend(error, "node %u (%s): ", (unsigned)index,
                        midge_opcode_name(midge_file_opcode(
                            file->file, midge_file_node_at(file, index).opcode_index)));
}

midge_status midge_blame_step(midge_file file, const midge_subgraph *outermost, midge_status status,
                              midge_error *error) {
    if (status == MIDGE_OK || !error || error->node < 0)
        return status;
    const uint32_t inner_opcode = (uint32_t)error->node >> MIDGE_NODE_BITS;
    error->node &= (1 << MIDGE_NODE_BITS) - 1;
    if (inner_opcode)
        midge_error_prepend(error, "in a subgraph's %s: ",
                            midge_opcode_name(midge_file_opcode(file, inner_opcode - 1)));
    if (outermost)
        midge_blame_node(error, outermost, (uint32_t)error->node);
    return status;
}

midge_status midge_graph_set_shape(midge_graph *graph, int32_t index, const midge_shape *shape) {
    midge_tensor declared;
    midge_read_declaration(&graph->file, index, &declared);
    const midge_status status = midge_shape_check(shape, declared.type, graph->error);
    if (status != MIDGE_OK) {
        midge_blame_tensor(graph->error, &declared);
        return status;
    }
    if (midge_shape_equal(shape, &declared.shape)) {
        graph->tensors[index].shape = NULL;
        return MIDGE_OK;
    }
    if (graph->tensors[index].origin == MIDGE_ORIGIN_STATE)
        return midge_tensor_fail(graph->error, &declared, MIDGE_ERROR_UNSUPPORTED,
                                 "is a variable, so its shape must stay %p",
                                 midge_as_text(&declared.shape));

    const size_t rank = (size_t)shape->rank;
    int32_t *stored = midge_allocate(graph->memory, MIDGE_TEMPORARY, 1 + rank, sizeof *stored);
    if (!stored)
        return MIDGE_ERROR_MEMORY;
    stored[0] = shape->rank;
    memcpy(stored + 1, shape->dims, rank * sizeof *stored);
    graph->tensors[index].shape = stored;
    return MIDGE_OK;
}

bool midge_graph_place(midge_graph *graph, void *address, midge_operand *place) {
    midge_memory *memory = graph->memory;
    if (!memory->heap) {
        *place =
            (midge_operand){MIDGE_REGION_DERIVED, (uint32_t)((uint8_t *)address - memory->buffer)};
        return true;
    }
    midge_list *regions = &graph->root->regions;
    midge_region *region = midge_list_grow(regions, memory, MIDGE_LASTING, sizeof *region);
    if (!region)
        return false;
    region->base = address;
    *place = (midge_operand){regions->count - 1, 0};
    return true;
}

bool midge_graph_place_in_model(midge_graph *graph, const void *address, size_t bytes,
                                midge_operand *place) {
    // An operand reaches 4 GiB from the file's start. Anything further gets a region of its own.
    const uintptr_t offset = (uintptr_t)address - (uintptr_t)midge_source_file(graph).bytes;
    if (MIDGE_HOSTED && (offset > UINT32_MAX || bytes > UINT32_MAX - offset))
        return midge_graph_place(graph, (void *)address, place);
    *place = (midge_operand){MIDGE_REGION_FILE, (uint32_t)offset};
    return true;
}

midge_status midge_graph_bind_variable(midge_graph *graph, int32_t index) {
    midge_tensor tensor;
    midge_read_declaration(&graph->file, index, &tensor);
    if (!midge_type_in(tensor.type, MIDGE_SET_PLAIN))
        return midge_tensor_fail(graph->error, &tensor, MIDGE_ERROR_UNSUPPORTED,
                                 "is a variable of type %s, which is not supported",
                                 midge_type_name(tensor.type));
    const midge_cell_key key = {MIDGE_CELL_TENSOR, graph->file.index, (uint32_t)index};
    void *data =
        midge_state_bytes(graph->settings->state, key, tensor.bytes, midge_initial_byte(&tensor));
    midge_tensor_record *record = &graph->tensors[index];
    record->origin = MIDGE_ORIGIN_STATE;
    return data && midge_graph_place(graph, data, &record->place) ? MIDGE_OK : MIDGE_ERROR_MEMORY;
}

static MIDGE_OWN_FRAME bool start_record(midge_graph *graph, int32_t index) {
    midge_tensor_record *record = &graph->tensors[index];
    *record = (midge_tensor_record){.origin = MIDGE_ORIGIN_UNSET};
    if (midge_has_folded_writers(graph))
        midge_folded_writers(graph)[index] = MIDGE_NO_PRODUCER;
    const midge_vector data = midge_file_data(&graph->file, index);
    const midge_type type = midge_file_type(&graph->file, index);
    // Strings are checked when a node first reads them.
    if (!data.items || type == MIDGE_STRING)
        return true;
    record->origin =
        midge_is_aligned_for(type, data.items) ? MIDGE_ORIGIN_CONSTANT : MIDGE_ORIGIN_NEEDS_COPY;
    return midge_graph_place_in_model(graph, data.items, data.count, &record->place);
}

static void set_last_reader(midge_graph *graph, midge_vector tensors, uint32_t reader) {
    for (uint32_t i = 0; i < tensors.count; i++) {
        const int32_t index = midge_vector_int32(tensors, i);
        if (index >= 0)
            graph->tensors[index].last_reader = reader;
    }
}

// A bound input may be overwritten if it shares its buffer with an output, and otherwise never.
static void keep_inputs_beside_bindings(midge_graph *graph, const midge_bindings *bindings) {
    for (uint32_t i = 0; i < graph->file.inputs.count; i++) {
        const int32_t index = midge_vector_int32(graph->file.inputs, i);
        const midge_bound *bound = midge_bound_input(bindings, index);
        if (bound ? !midge_is_shared(bound) : !graph->settings->overwrite_inputs)
            graph->tensors[index].last_reader = MIDGE_FOREVER;
    }
}

static MIDGE_OWN_FRAME void find_last_readers(midge_graph *graph) {
    for (uint32_t i = 0; i < graph->file.nodes.count; i++)
        set_last_reader(graph, midge_file_node_at(&graph->file, i).inputs, i);
    set_last_reader(graph, graph->file.outputs, MIDGE_FOREVER);
    if (MIDGE_HOSTED)
        set_last_reader(graph, midge_kept_tensors(graph->settings, graph->file.index),
                        MIDGE_FOREVER);
    if (midge_bindings_of(graph))
        keep_inputs_beside_bindings(graph, midge_bindings_of(graph));
    else if (!graph->settings->overwrite_inputs)
        set_last_reader(graph, graph->file.inputs, MIDGE_FOREVER);
    for (uint32_t i = 0; graph->settings->keep_all_tensors && i < graph->file.tensors.count; i++)
        graph->tensors[i].last_reader = MIDGE_FOREVER;
}

static MIDGE_OWN_FRAME midge_status start_input(midge_graph *graph, int32_t index) {
    midge_tensor_record *record = &graph->tensors[index];
    *record = (midge_tensor_record){.origin = MIDGE_ORIGIN_RUNTIME};
    if (graph->caller)
        return MIDGE_OK;
    record->is_input = true;
    if (midge_file_storage(&graph->file, index) == MIDGE_STORAGE_VARIABLE)
        return midge_graph_bind_variable(graph, index);

    const midge_tensor input = midge_file_tensor(&graph->file, index);
    if (input.type == MIDGE_VARIANT || input.type == MIDGE_RESOURCE)
        return midge_tensor_fail(graph->error, &input, MIDGE_ERROR_UNSUPPORTED,
                                 "is an input of type %s, which is not supported",
                                 midge_type_name(input.type));
    if (input.type != MIDGE_STRING)
        return MIDGE_OK;
    if (!graph->memory->heap)
        return midge_tensor_fail(graph->error, &input, MIDGE_ERROR_UNSUPPORTED,
                                 "is an input of strings, which needs an interpreter on the heap");
    // Strings have a region to themselves, which moves when they are set.
    return midge_graph_place(graph, NULL, &record->place) ? MIDGE_OK : MIDGE_ERROR_MEMORY;
}

static midge_status become_root(midge_graph *graph) {
    graph->root = graph;
    if (!midge_list_reserve(&graph->regions, graph->memory, MIDGE_LASTING, MIDGE_FIXED_REGIONS,
                            sizeof(midge_region)))
        return MIDGE_ERROR_MEMORY;
    midge_region *regions = graph->regions.items;
    graph->regions.count = MIDGE_FIXED_REGIONS;
    regions[MIDGE_REGION_NONE].base = NULL;
    regions[MIDGE_REGION_FILE].base = (uint8_t *)midge_source_file(graph).bytes;
    regions[MIDGE_REGION_DERIVED].base = graph->memory->buffer;
    regions[MIDGE_REGION_ACTIVATIONS].base = NULL;
    const midge_bindings *bindings = midge_bindings_of(graph);
    for (uint32_t i = 0; bindings && i < bindings->count; i++) {
        if (!midge_graph_place(graph, NULL, &(midge_operand){0}))
            return MIDGE_ERROR_MEMORY;
    }
    return MIDGE_OK;
}

midge_status midge_graph_start(midge_graph *graph) {
    const midge_subgraph *file = &graph->file;
    midge_memory *memory = graph->memory;
    MIDGE_TRY(midge_check_operators(graph));
    if (!graph->root)
        MIDGE_TRY(become_root(graph));

    const size_t tensor_bytes =
        sizeof *graph->tensors + (midge_has_folded_writers(graph) ? sizeof(uint32_t) : 0);
    graph->tensors = midge_allocate(memory, MIDGE_TEMPORARY, file->tensors.count, tensor_bytes);
    graph->nodes = midge_allocate(memory, MIDGE_TEMPORARY, file->nodes.count, sizeof *graph->nodes);
    if (!graph->tensors || !graph->nodes)
        return MIDGE_ERROR_MEMORY;
    for (uint32_t i = 0; i < file->tensors.count; i++) {
        if (!start_record(graph, (int32_t)i))
            return MIDGE_ERROR_MEMORY;
    }
    for (uint32_t i = 0; i < file->inputs.count; i++)
        MIDGE_TRY(start_input(graph, midge_vector_int32(file->inputs, i)));
    find_last_readers(graph);
    return MIDGE_OK;
}

// Converters give a dynamic axis the extent 1, and expect the caller to resize it. The first axis
// is skipped, because 1 is a real size for a batch.
static bool awaits_resize(const midge_graph *graph) {
    for (uint32_t i = 0; i < graph->file.inputs.count; i++) {
        const midge_tensor input =
            midge_graph_tensor(graph, midge_vector_int32(graph->file.inputs, i));
        const midge_shape signature = midge_file_shape_signature(&graph->file, input.index);
        for (int32_t axis = 1; axis < MIDGE_MIN(signature.rank, input.shape.rank); axis++) {
            if (signature.dims[axis] < 0 && input.shape.dims[axis] == 1)
                return true;
        }
    }
    return false;
}

midge_status midge_start_entry(midge_graph *graph, const midge_entry *entry,
                               const midge_shape *input_shapes) {
    graph->file = entry->subgraph;
    MIDGE_TRY(midge_graph_start(graph));
    for (size_t port = 0; port < (size_t)entry->inputs.count + entry->outputs.count; port++) {
        const int32_t index = midge_entry_port(entry, port).tensor;
        const midge_tensor_record *record = &graph->tensors[index];
        const bool is_input = port < entry->inputs.count;
        if (is_input
                ? record->origin != MIDGE_ORIGIN_RUNTIME && record->origin != MIDGE_ORIGIN_STATE
                : record->last_reader != MIDGE_FOREVER)
            return midge_fail(graph->error, MIDGE_ERROR_MODEL,
                              "the signature has tensor %d as an %s, but its subgraph does not",
                              (int)index, is_input ? "input" : "output");
        if (is_input && input_shapes)
            MIDGE_TRY(midge_graph_set_shape(graph, index, &input_shapes[port]));
    }
    graph->awaits_resize = MIDGE_HOSTED && graph->memory->heap && awaits_resize(graph);
    return MIDGE_OK;
}
