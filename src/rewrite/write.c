// The new model starts with the old one's buffers and operator codes, under their old numbers. Each
// constant that a pass has made adds a buffer, and each new node an operator code.

#include "rewrite/write.h"

#include "base/shape.h"
#include "format/flat_copy.h"
#include "format/relocate.h"

typedef struct {
    midge_flat_writer *flat;
    midge_file old;
    midge_ir *const *irs;
    midge_flat_list buffers;
    midge_flat_list opcodes;
} writer;

static midge_flat_ref copy_table(writer *out, uint32_t kind, midge_table table,
                                 const midge_flat_value *changes, size_t change_count) {
    return midge_flat_copy_table(
        out->flat, &(midge_flat_copy){&midge_tflite_schema, kind, table, changes, change_count});
}

static midge_flat_list copy_tables(writer *out, midge_field field, uint32_t kind) {
    const midge_vector tables = midge_file_vector(out->old, field);
    midge_flat_list list = {0};
    for (uint32_t i = 0; i < tables.count; i++)
        midge_flat_append(out->flat, &list,
                          copy_table(out, kind, midge_vector_table(tables, i), NULL, 0));
    return list;
}

static midge_flat_ref copy_integers(writer *out, midge_vector integers) {
    return midge_flat_vector(out->flat, integers.items, integers.count, sizeof(int32_t));
}

// Tensors -----------------------------------------------------------------------------------------

static uint32_t add_buffer(writer *out, const midge_ir_tensor *literal) {
    const size_t bytes = midge_shape_bytes(&literal->shape, literal->type);
    const midge_flat_value data = {TFL_BUFFER_DATA,
                                   midge_flat_vector(out->flat, literal->data, bytes, 1)};
    midge_flat_append(out->flat, &out->buffers, midge_flat_table(out->flat, &data, 1));
    return out->buffers.count - 1;
}

static midge_flat_ref write_tensor(writer *out, const midge_ir *ir, const midge_ir_tensor *tensor) {
    const bool is_from_file = (uint32_t)tensor->index < ir->file.tensors.count;
    // With variable_extent, RESHAPE and SLICE read declared shapes, which must then all be current.
    if (is_from_file && !(ir->settings->variable_extent && tensor->has_shape))
        return copy_table(out, TFL_TABLE_TENSOR, tensor->table, NULL, 0);
    const midge_flat_value shape = {TFL_TENSOR_SHAPE,
                                    midge_flat_vector(out->flat, tensor->shape.dims,
                                                      (size_t)tensor->shape.rank, sizeof(int32_t))};
    if (is_from_file)
        return copy_table(out, TFL_TABLE_TENSOR, tensor->table, &shape, 1);
    const midge_flat_value changes[] = {
        {TFL_TENSOR_TYPE, midge_type_in_file(tensor->type)},
        shape,
        {TFL_TENSOR_SHAPE_SIGNATURE, 0},
        // These say where its values are. A tensor of an inlined subgraph keeps its own.
        {TFL_TENSOR_BUFFER, tensor->is_literal ? add_buffer(out, tensor) : 0},
        {TFL_TENSOR_EXTERNAL_BUFFER, 0},
        {TFL_TENSOR_SPARSITY, 0},
        {TFL_TENSOR_IS_VARIABLE, 0},
    };
    enum { STORAGE_FIELDS = 4 };
    const bool keeps_storage = !tensor->is_literal && !tensor->omits_weights;
    return copy_table(out, TFL_TABLE_TENSOR, tensor->table, changes,
                      MIDGE_COUNT(changes) - (keeps_storage ? STORAGE_FIELDS : 0));
}

// Nodes -------------------------------------------------------------------------------------------

static midge_flat_ref write_numbers(writer *out, midge_ir_tensor *const *tensors, uint32_t count) {
    const midge_flat_ref vector = midge_flat_vector(out->flat, NULL, count, sizeof(int32_t));
    for (uint32_t i = 0; vector && i < count; i++)
        midge_store_integer(MIDGE_INT32, midge_flat_items(out->flat, vector), i,
                            tensors[i] ? tensors[i]->index : -1);
    return vector;
}

static uint32_t add_opcode(writer *out, midge_opcode opcode) {
    const midge_flat_value values[] = {
        {TFL_OPERATOR_CODE_BUILTIN_CODE, opcode.builtin},
        {TFL_OPERATOR_CODE_CUSTOM_CODE, midge_flat_string(out->flat, opcode.custom_name)},
    };
    midge_flat_append(out->flat, &out->opcodes,
                      midge_flat_table(out->flat, values, MIDGE_COUNT(values)));
    return out->opcodes.count - 1;
}

// Sets the two fields that say which table of options a node has, and where that is.
static void write_options(writer *out, const midge_ir_node *node, midge_flat_value fields[2]) {
    const midge_field any = node->options[0].field;
    const uint32_t kind = midge_field_table(any);
    const midge_flat_ref table = copy_table(out, kind, midge_file_options(&node->file, any),
                                            node->options, node->option_count);
    const uint8_t tag = midge_union_tag(&midge_tflite_schema, TFL_UNION_BUILTIN_OPTIONS, kind);
    fields[0] = (midge_flat_value){
        tag ? TFL_OPERATOR_BUILTIN_OPTIONS_TYPE : TFL_OPERATOR_BUILTIN_OPTIONS2_TYPE,
        tag ? tag : midge_union_tag(&midge_tflite_schema, TFL_UNION_BUILTIN_OPTIONS2, kind)};
    fields[1] = (midge_flat_value){
        tag ? TFL_OPERATOR_BUILTIN_OPTIONS : TFL_OPERATOR_BUILTIN_OPTIONS2, table};
}

static midge_flat_ref write_node(writer *out, const midge_ir_node *node) {
    enum { OPTION_FIELDS = 2 };
    const bool is_new = !node->file.table.start;
    const midge_vector custom =
        is_new ? node->custom_options : midge_file_custom_options(out->old, &node->file);
    midge_flat_value changes[5 + OPTION_FIELDS] = {
        {TFL_OPERATOR_OPCODE_INDEX,
         is_new ? add_opcode(out, node->opcode) : node->file.opcode_index},
        {TFL_OPERATOR_INPUTS, write_numbers(out, node->inputs, node->input_count)},
        {TFL_OPERATOR_OUTPUTS, write_numbers(out, node->outputs, node->output_count)},
        {TFL_OPERATOR_CUSTOM_OPTIONS,
         custom.count ? midge_flat_vector(out->flat, custom.items, custom.count, 1) : 0},
        {TFL_OPERATOR_LARGE_CUSTOM_OPTIONS_OFFSET, 0},
    };
    if (node->option_count)
        write_options(out, node, changes + MIDGE_COUNT(changes) - OPTION_FIELDS);
    return copy_table(out, TFL_TABLE_OPERATOR, node->file.table, changes,
                      MIDGE_COUNT(changes) - (node->option_count ? 0 : OPTION_FIELDS));
}

// The model ---------------------------------------------------------------------------------------

static midge_flat_ref write_subgraph(writer *out, const midge_ir *ir) {
    if (!ir)
        return midge_flat_table(out->flat, NULL, 0);
    midge_flat_list tensors = {0}, nodes = {0};
    for (const midge_ir_tensor *at = ir->first_tensor; at && !out->flat->is_full; at = at->next)
        midge_flat_append(out->flat, &tensors, write_tensor(out, ir, at));
    for (const midge_ir_node *at = ir->first; at && !out->flat->is_full; at = at->next)
        midge_flat_append(out->flat, &nodes, write_node(out, at));
    const midge_flat_value values[] = {
        {TFL_SUB_GRAPH_TENSORS, midge_flat_end_list(out->flat, tensors)},
        {TFL_SUB_GRAPH_OPERATORS, midge_flat_end_list(out->flat, nodes)},
        {TFL_SUB_GRAPH_INPUTS, copy_integers(out, ir->file.inputs)},
        {TFL_SUB_GRAPH_OUTPUTS, copy_integers(out, ir->file.outputs)},
    };
    return midge_flat_table(out->flat, values, MIDGE_COUNT(values));
}

static midge_status write_root(void *argument, midge_flat_writer *flat, midge_flat_ref *root) {
    writer *out = argument;
    out->flat = flat;
    out->buffers = midge_write_buffer_addresses(out->flat, out->old);
    out->opcodes = copy_tables(out, TFL_MODEL_OPERATOR_CODES, TFL_TABLE_OPERATOR_CODE);
    const midge_flat_list metadata = copy_tables(out, TFL_MODEL_METADATA, TFL_TABLE_METADATA);
    midge_flat_list subgraphs = {0};
    for (uint32_t i = 0; i < midge_file_vector(out->old, TFL_MODEL_SUBGRAPHS).count; i++)
        midge_flat_append(out->flat, &subgraphs, write_subgraph(out, out->irs[i]));

    const midge_flat_value changes[] = {
        {TFL_MODEL_SUBGRAPHS, midge_flat_end_list(out->flat, subgraphs)},
        {TFL_MODEL_OPERATOR_CODES, midge_flat_end_list(out->flat, out->opcodes)},
        {TFL_MODEL_BUFFERS, midge_flat_end_list(out->flat, out->buffers)},
        {TFL_MODEL_METADATA, midge_flat_end_list(out->flat, metadata)},
        {TFL_MODEL_SIGNATURE_DEFS,
         0}, // The file's own still hold, since tensors keep their numbers.
    };
    *root = copy_table(out, TFL_TABLE_MODEL, midge_flatbuffer_root(out->old.bytes), changes,
                       MIDGE_COUNT(changes));
    return MIDGE_OK;
}

static midge_status write_file(const midge_write_request *request, midge_file *file) {
    enum { FIRST_ROOM = 1 << 14, BYTES_FOR_AN_ITEM = 400 };
    const midge_ir *entry = request->irs[request->graph->file.index];
    const uint64_t room =
        FIRST_ROOM + ((uint64_t)entry->tensor_count + entry->node_count) * BYTES_FOR_AN_ITEM;
    writer out = {.old = request->graph->file.file, .irs = request->irs};
    return midge_write_relocated(
        &(midge_relocation){write_root, &out, room, request->file_bytes, request->memory}, file,
        request->error);
}

// The source map ----------------------------------------------------------------------------------

static bool map_subgraph(const midge_ir *ir, uint32_t source_nodes, midge_memory *memory,
                         midge_subgraph_map *map) {
    midge_node_source *sources =
        midge_allocate(memory, MIDGE_LASTING, ir->node_count, sizeof *sources);
    midge_node_target *targets =
        midge_allocate(memory, MIDGE_LASTING, source_nodes, sizeof *targets);
    if (!sources || !targets)
        return false;
    for (uint32_t i = 0; i < source_nodes; i++)
        targets[i] = (midge_node_target){ir->passes[i], MIDGE_REMOVED_NODE};
    uint32_t index = 0;
    for (const midge_ir_node *node = ir->first; node; node = node->next, index++) {
        sources[index] = node->source;
        targets[node->source.node].node = index;
    }
    *map = (midge_subgraph_map){sources, targets};
    return true;
}

midge_status midge_write_rewritten(const midge_write_request *request, midge_rewritten *result) {
    MIDGE_TRY(write_file(request, &result->file));
    const midge_file source = midge_source_file(request->graph);
    const uint32_t count = midge_file_vector(source, TFL_MODEL_SUBGRAPHS).count;
    midge_source_map *map = midge_allocate(request->memory, MIDGE_LASTING, 1, sizeof *map);
    midge_subgraph_map *subgraphs =
        midge_allocate(request->memory, MIDGE_LASTING, count, sizeof *subgraphs);
    if (!map || !subgraphs)
        return MIDGE_ERROR_MEMORY;
    for (uint32_t i = 0; i < count; i++) {
        subgraphs[i] = (midge_subgraph_map){NULL};
        if (request->irs[i] &&
            !map_subgraph(request->irs[i], midge_file_subgraph(source, i).nodes.count,
                          request->memory, &subgraphs[i]))
            return MIDGE_ERROR_MEMORY;
    }
    *map = (midge_source_map){source, subgraphs};
    result->source_map = map;
    return MIDGE_OK;
}
